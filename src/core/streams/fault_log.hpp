#pragma once

#include <array>
#include <atomic>
#include <memory>

#include "core/memory/buffer.hpp"
#include "core/streams/fault.hpp"

namespace devmat {

// The faults of up to 64 queued commands of one stream, or of one graph: a slot for each, in memory that kernels write
// and the host reads. A buffer remembers the slots that its values depend on (core/streams/fault_set.hpp).
//
// A fault is reported once: by a read-back that depends on it, or by a wait for its stream, whichever comes first.
// After one report, waits pass over the stream's other faults so far, and only their own read-backs report them.
class FaultLog final : public RefCounted {
 public:
  static constexpr int kSlots = 64;

  // A slot for a command that is being queued. The log cannot close meanwhile.
  class Claim {
   public:
    // The stream's next free slot, or the one slot of `graph_log`.
    explicit Claim(Stream& stream, FaultLog* graph_log = nullptr);
    ~Claim();
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;

    Fault* slot() const noexcept { return log_->slots_ + index_; }
    FaultSet::Entry entry() const noexcept { return {log_, uint64_t{1} << index_}; }
    // The command's place in the stream, and an event after it if there is one.
    void queued(uint64_t ticket, const Ref<Event>& event) noexcept;

   private:
    Ref<FaultLog> log_;
    int index_ = 0;
  };

  // A graph's log. Its slot keeps its address until the last owner goes and the last replay ends.
  static std::shared_ptr<FaultLog> for_graph(Backend& backend);
  Fault* graph_slot() const noexcept { return slots_; }

  // Whether no command of it can fault any more, and none has left a fault to report.
  bool clean() const noexcept { return clean_.load(std::memory_order_acquire); }

  // After a wait for the stream, or with null for the whole device.
  static void report_after_wait(Backend& backend, const Stream* stream);
  // After a wait for the work that wrote values with these dependencies.
  static void report_any_of(const FaultSet& dependencies);

 private:
  struct Registry;

  FaultLog(Backend& backend, Fault* slots) noexcept : backend_(backend), slots_(slots) {}

  uint64_t faulted() const noexcept;
  Fault take_first(uint64_t slots) noexcept;
  bool reports_to(const Backend& backend, const Stream* stream) const noexcept {
    return &backend_ == &backend && last_.stream && (stream == nullptr || last_.stream.get() == stream);
  }
  bool close_if_finished(bool ask_driver);

  // All but clean_ need the registry's lock.
  Backend& backend_;
  Fault* slots_;  // the device's memory; once closed, `kept_` or null
  std::unique_ptr<std::array<Fault, kSlots>> kept_;
  int used_ = 0;
  int claims_ = 0;
  uint64_t passed_over_ = 0;
  bool of_graph_ = false;
  bool graph_alive_ = false;
  bool closed_ = false;
  Use last_{};  // its stream's waits report the faults
  std::atomic<bool> clean_{false};
};

}  // namespace devmat
