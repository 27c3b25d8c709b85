#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "core/error.hpp"
#include "os/mutex.hpp"

namespace devmat {

// Says that work which a device has waited for, a collective or another device's, never ended. Any stream may have read
// its undefined results, so each reports it at its next wait.
class Alarm {
 public:
  using Message = std::array<char, 400>;  // fixed, since raising must not fail

  // `what` is a literal.
  void raise(Status status, const char* what, const char* why) noexcept;

  // What a new stream starts from: it need not repeat what the user has been told.
  uint64_t reported() const noexcept { return reported_.load(std::memory_order_relaxed); }
  // Throws if it has been raised since the stream's last report.
  void report(std::atomic<uint64_t>& seen) {
    if (raised_.load(std::memory_order_acquire) != seen.load(std::memory_order_relaxed)) report_new(seen);
  }
  // The same for all streams at once.
  void report_for_all() { report(seen_by_all_); }

 private:
  void report_new(std::atomic<uint64_t>& seen);

  std::atomic<uint64_t> raised_{0};
  std::atomic<uint64_t> reported_{0};
  std::atomic<uint64_t> seen_by_all_{0};
  os::Mutex mutex_;
  Status status_ = Status::kInternal;
  const char* what_ = "";
  Message why_{};
};

}  // namespace devmat
