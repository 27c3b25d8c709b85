#include "core/streams/event.hpp"

#include "core/backend.hpp"

namespace devmat {

void Event::wait() {
  if (done()) return;
  backend_.counters().add(Counter::host_waits);
  block();
}

}  // namespace devmat
