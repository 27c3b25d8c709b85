#pragma once

#include <atomic>
#include <memory>

#include "core/backend.hpp"
#include "core/commands/command.hpp"
#include "core/memory/buffer.hpp"
#include "os/mutex.hpp"

namespace devmat {

class FaultLog;
class Graph;
class Recording;

// A queue of work on one device. This class keeps work in a safe order, and records graphs; a back end's subclass
// only runs things.
class Stream : public RefCounted {
 public:
  enum class Kind : uint8_t {
    kImmediate,  // the CPU's: work is done when the call returns
    kOwn,
    kForeign,    // the caller's, which may be gone after close()
    kPerThread,  // one name for a different foreign stream in each thread
  };

  Backend& backend() const noexcept { return backend_; }
  Device device() const noexcept { return backend_.device(); }
  virtual void* native_handle() const noexcept = 0;

  // Runs the command after all work that conflicts with its accesses, or records it.
  void submit(const Command& command, std::span<const Access> accesses) {
    if (kind_ != Kind::kImmediate || recording()) return enqueue(command, accesses);
    wait_for_host(accesses);
    run(command, {});
  }
  void submit(const Command& command, std::initializer_list<Access> accesses) {
    submit(command, std::span(accesses.begin(), accesses.size()));
  }
  void replay(Graph& graph);

  // Outside code is about to queue work on the buffer here, or has just done so.
  void declare(Access access);
  // Outside code has queued a write here.
  void note_written(Buffer& buffer);

  // An event after all work so far. If none can be had, waits for that work and returns nothing: once work is queued,
  // it is too late to fail.
  Ref<Event> record_or_wait() noexcept;

  Ref<Event> record_timed_event();
  void wait_for(Event& event);
  bool idle();
  void synchronize();
  // Ends every wait by the host: runs the releases that are due, and throws what this stream's kernels recorded.
  void after_wait();

  void begin_recording();
  Ref<Graph> end_recording();
  bool recording() const noexcept { return is_recording_.load(std::memory_order_relaxed); }
  // A buffer that has been allocated for the work that is being recorded.
  void note_result(Buffer& buffer);
  // `what` completes "cannot record ...".
  void refuse_if_recording(const char* what) const;

  // The user's handle is going. Buffers may keep the object for longer.
  void close() noexcept;

 protected:
  Stream(Backend& backend, Kind kind) noexcept;
  ~Stream() override;

  Kind kind() const noexcept { return kind_; }
  // The last event that was recorded at once. On a foreign stream, it follows all our work.
  const Ref<Event>& last_event() const noexcept { return last_event_; }

  // Throws if the caller's stream cannot take work now.
  virtual void require_available() {}
  // A stream that queues is locked during run() and Graph::launch().
  virtual void run(const Command& command, const Resources& resources) = 0;
  virtual Ref<Event> record(bool timed) = 0;
  // The event is of this device, or of a peer.
  virtual void queue_wait(Event& event) = 0;
  virtual bool query() = 0;
  virtual void block() = 0;
  virtual Ref<Graph> compile(Recording recording) = 0;
  // The time to let go of anything large: a cached block may keep this object for long.
  virtual void on_close() noexcept {}

 private:
  friend class Buffer;
  friend class BufferLock;
  friend struct Use;

  static void wait_for_host(std::span<const Access> accesses) {
    for (const auto& [buffer, mode] : accesses) {
      if (buffer->tracked() || buffer->awaits_replay()) buffer->wait_for_host(mode);
    }
  }
  void enqueue(const Command& command, std::span<const Access> accesses);
  struct Job {
    std::span<const Access> accesses;
    bool record_now = false;
    bool can_fault = false;
    FaultLog* graph_log = nullptr;
  };
  // Calls work(fault slot or null) in its turn.
  template <class Work>
  void queue(const Job& job, Work&& work);
  Ref<Buffer> allocate_scratch(size_t bytes);
  bool try_record(std::span<const Command> commands, std::span<const Access> accesses);
  void follow_other_threads();

  // Whether new work here comes after the use with no wait.
  bool follows(const Use& use) const noexcept {
    return use.stream.get() == this && (kind_ != Kind::kPerThread || use.ticket != Use::kOpen);
  }
  bool has_passed(uint64_t ticket) const noexcept { return ticket <= passed_.load(std::memory_order_acquire); }
  void note_passed(uint64_t ticket) noexcept;
  Ref<Event> late_event();

  Backend& backend_;
  const Kind kind_;
  std::atomic<bool> is_recording_{false};
  std::atomic<uint64_t> passed_{0};
  std::atomic<uint64_t> alarms_seen_{backend_.alarm().reported()};

  os::Mutex mutex_;  // taken before any buffer's lock
  uint64_t submitted_ = 0;
  bool declared_ = false;
  std::unique_ptr<Recording> recording_;
  Ref<Event> last_event_;

  os::Mutex closing_mutex_;  // taken last
  bool closed_ = false;      // written under both locks
  Ref<Event> closing_event_;
};

}  // namespace devmat
