#include "core/streams/alarm.hpp"

#include <cstdio>

namespace devmat {

void Alarm::raise(Status status, const char* what, const char* why) noexcept {
  const os::Lock lock(mutex_);
  status_ = status;
  what_ = what;
  snprintf(why_.data(), why_.size(), "%s", why);
  ++raised_;
}

void Alarm::report_new(std::atomic<uint64_t>& seen) {
  const os::Lock lock(mutex_);
  const bool known = seen == raised_ || seen_by_all_ == raised_;
  seen = reported_ = raised_.load();
  if (known) return;
  fail(status_, "{}: {}", what_, why_.data());
}

}  // namespace devmat
