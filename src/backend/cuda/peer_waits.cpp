#include "backend/cuda/peer_waits.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace devmat::cuda {

bool PeerWaits::has_ended(Event& event) {
  try {
    return event.done();
  } catch (const Error& error) {
    if (error.status() != Status::kDeviceLost) throw;
    card_.alarm().raise(Status::kDeviceLost, "what was lately copied from another GPU is undefined", error.what());
    return true;
  }
}

void PeerWaits::add(Event& event) {
  constexpr size_t kMany = 64;  // a program that never waits must not pile them up
  const os::Lock lock(mutex_);
  if (events_.size() >= kMany) {
    const auto ended = [&](const Ref<Event>& earlier) { return has_ended(*earlier); };
    events_.erase(events_.begin(), std::find_if_not(events_.begin(), events_.end(), ended));
  }
  events_.emplace_back(&event);
}

void PeerWaits::check() {
  const os::Lock lock(mutex_);
  for (size_t i = events_.size(); i-- > 0;) {
    if (has_ended(*events_[i])) events_.erase(events_.begin() + static_cast<ptrdiff_t>(i));
  }
}

}  // namespace devmat::cuda
