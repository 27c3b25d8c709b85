#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

#include "core/device.hpp"
#include "core/ref.hpp"
#include "core/streams/event.hpp"
#include "core/streams/fault_set.hpp"

namespace devmat {

class Buffer;
class Stream;

enum class Mode : uint8_t { kRead, kWrite };

struct Access {
  Buffer* buffer;
  Mode mode;
};

// Work that a stream has queued on a buffer.
struct Use {
  // The ticket of work that outside code queues after telling us: only a later event can show that it has ended.
  static constexpr uint64_t kOpen = UINT64_MAX;

  Ref<Stream> stream;
  uint64_t ticket;  // its place in the stream
  Mode mode;
  Ref<Event> event;  // at or after the work; recorded when first needed, if not at once
  // Not 0 for outside work on a stream that may be gone: the number of the first Backend::wait_for_all() to cover it.
  uint64_t device_wait = 0;

  // Asks no driver.
  bool known_done() const noexcept;
  // Waits for the device, if only that can show the end.
  Event& end();
  // True also if the work can never run.
  bool poll() noexcept;
};

using Uses = std::vector<Use>;

// Memory on one device, with the work pending on it. Subclasses say where it goes when the last reference does.
class Buffer : public RefCounted {
 public:
  Device device() const noexcept { return device_; }
  std::byte* data() const noexcept { return data_; }
  // The GPU that holds it, or that pinned it; the CPU for the CPU's own memory.
  Device owner() const noexcept { return owner_; }
  bool pinned() const noexcept { return tracked() && device_.is_cpu(); }
  // Whether queued work can touch it. The CPU's own memory needs no ordering.
  bool tracked() const noexcept { return !owner_.is_cpu(); }

  // Where its values are to come from a graph: while that is being recorded, and then until any write, as by a replay.
  enum class Values : uint8_t { kPresent, kBeingRecorded, kRecorded };
  Values values() const noexcept { return values_.load(std::memory_order_relaxed); }
  void set_values(Values values) noexcept { values_.store(values, std::memory_order_relaxed); }
  bool awaits_replay() const noexcept { return values() != Values::kPresent; }
  // Refuses to read such a buffer, and notes a write.
  void admit(Mode mode);

  // Blocks until the host may access it in this way, and throws any fault that its values depend on.
  void wait_for_host(Mode mode);

 protected:
  Buffer(Device device, void* data, Device owner) noexcept;
  ~Buffer() override;

  Uses uses_;  // guarded by BufferLock

 private:
  friend class BufferLock;

  Device device_;
  Device owner_;
  std::atomic<Values> values_{Values::kPresent};
  std::byte* data_;
  FaultSet faults_;  // guarded by BufferLock
};

// Locks buffers, so that ordering some work and queueing it are one step.
class BufferLock {
 public:
  explicit BufferLock(std::span<const Access> accesses) noexcept;
  ~BufferLock();
  BufferLock(const BufferLock&) = delete;
  BufferLock& operator=(const BufferLock&) = delete;

  // Makes `stream` wait for the work that conflicts with the accesses.
  void order(Stream& stream);
  // What is written comes to depend on all that the inputs depend on, and on `own` unless it is null.
  void pass_on_faults(const FaultSet::Entry* own);
  // Notes the work as the buffers' latest. Call order() first.
  void note(Stream& stream, uint64_t ticket, const Ref<Event>& event) noexcept;
  // Notes outside work on a stream that may be gone. Nothing waits for it until the memory is needed again.
  void note_unseen(Stream& stream);

 private:
  std::span<const Access> accesses_;
  uint64_t stripes_ = 0;
};

}  // namespace devmat
