#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/commands/command.hpp"
#include "core/counters.hpp"
#include "core/device.hpp"
#include "core/ref.hpp"
#include "core/streams/alarm.hpp"

namespace devmat {

class Allocator;
class CollectiveLibrary;
class Stream;

using Property = std::variant<int64_t, std::string>;

struct ProcessMemory {
  int64_t pid;
  int64_t bytes;  // -1 if unknown
};

struct StreamOptions {
  bool tf32 = false;
};

// One device. It is never destroyed.
class Backend {
 public:
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;

  Device device() const noexcept { return device_; }
  Counters& counters() noexcept { return counters_; }
  Alarm& alarm() noexcept { return alarm_; }
  // In strict mode, a hidden read-back is an error.
  std::atomic<bool>& strict() noexcept { return strict_; }

  // Many GPUs have none. They hold no float64 tensor, and keep a trainer's sums as float32.
  bool has_float64() const noexcept { return has_float64_; }

  // These two work on a device that has not been started, and start it only if they must.
  virtual std::optional<Property> property(std::string_view key) = 0;
  virtual std::vector<ProcessMemory> processes() = 0;

  virtual Allocator& allocator() = 0;
  // Host memory that this device can copy from and to while the host runs on.
  virtual Allocator& pinned_allocator() = 0;
  // Host memory that this device's kernels can write, for as long as the process lives.
  virtual void* allocate_mapped(size_t bytes) { return ::operator new(bytes); }
  // Refuses a caller's pointer that is not this device's memory, where that can be told.
  virtual void check_pointer(const void* data) = 0;

  // Whether its streams can wait for that GPU's events, and copy from its memory and its pinned memory. If not, the
  // host does the waiting, and passes the data on.
  virtual bool is_peer(Device other) const noexcept { return other == device_; }

  // Starts the device on first use, and throws the reason if it cannot be used.
  virtual Stream& default_stream() = 0;
  virtual Ref<Stream> create_stream(const StreamOptions& options) = 0;
  virtual Ref<Stream> wrap_stream(void* native) = 0;
  // Blocks until all streams are idle.
  virtual void block() = 0;
  // block(), as the next in a numbered series: the only way to outlast work on a stream that we cannot name.
  void wait_for_all() {
    const uint64_t number = ++waits_begun_;
    counters_.add(Counter::host_waits);
    block();
    for (uint64_t known = waits_ended_; known < number && !waits_ended_.compare_exchange_weak(known, number);) {
    }
  }
  uint64_t next_wait() const noexcept { return waits_begun_ + 1; }
  bool has_waited(uint64_t number) const noexcept { return number <= waits_ended_; }
  // Raises the alarm if a device that this one has waited for was lost with that work unfinished.
  virtual void check_peers() {}

  // Whether it runs the command, and at full speed. If not, src/ops builds the operation from other commands.
  virtual bool runs(const Command& /*command*/) { return true; }
  // The device memory that the command needs while it runs.
  virtual size_t scratch_bytes(const Command& /*command*/) { return 0; }

  // The size of a weight in Layout::kOwn; 0 if the back end has none for it, and takes it in rows.
  virtual size_t own_layout_bytes(const PackedMatrix& /*weight*/) { return 0; }

 protected:
  explicit Backend(Device device) noexcept : device_(device) {}
  ~Backend() = default;

  void lack_float64() noexcept { has_float64_ = false; }

 private:
  Device device_;
  bool has_float64_ = true;
  Counters counters_;
  Alarm alarm_;
  std::atomic<bool> strict_{false};
  std::atomic<uint64_t> waits_begun_{0};
  std::atomic<uint64_t> waits_ended_{0};
};

// The GPUs that one interface reaches. It is never destroyed.
class Platform {
 public:
  // How many cards can be used, as far as is known. It avoids starting the driver, which would spoil a later fork.
  virtual int32_t count() = 0;
  // Starts the driver, and returns every visible card in the vendor's order, usable or not; none without a driver.
  // If there are none, `problem` gets the reason.
  virtual const std::vector<Backend*>& cards(std::string* problem) = 0;
  // What was found or why nothing was, and what to do. Starts the driver.
  virtual std::string diagnosis() = 0;
  // Null if it is not installed.
  virtual CollectiveLibrary* collective_library() { return nullptr; }

 protected:
  ~Platform() = default;
};

}  // namespace devmat
