#pragma once

#include <vector>

#include "core/backend.hpp"
#include "core/streams/event.hpp"

namespace devmat::cuda {

// The events of other cards that a card's streams wait for. CUDA does not promise that one card's fault reaches another
// that waits for it, which would then go on with memory that was never written.
class PeerWaits {
 public:
  explicit PeerWaits(Backend& card) noexcept : card_(card) {}

  void add(Event& event);

  // Forgets those that have ended, and raises the card's alarm for those that never will.
  void check();

 private:
  bool has_ended(Event& event);

  Backend& card_;
  os::Mutex mutex_;
  std::vector<Ref<Event>> events_;  // oldest first
};

}  // namespace devmat::cuda
