#include "core/alarm.hpp"

#include "core/error.hpp"

namespace devmat {

void Alarm::raise(const Message& message) noexcept {
  const os::Lock lock(mutex_);
  message_ = message;
  ++raised_;
}

void Alarm::report_new(std::atomic<uint64_t>& seen) {
  const os::Lock lock(mutex_);
  const bool known = seen == raised_ || seen_by_all_ == raised_;
  seen = reported_ = raised_.load();
  if (known) return;
  fail(Status::kCommunication, "a queued collective was given up, and its results are undefined: {}", message_.data());
}

}  // namespace devmat
