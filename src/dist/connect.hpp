#pragma once

#include "dist/link.hpp"

namespace devmat::dist {

struct Connection {
  Ranks ranks;
  std::unique_ptr<Collective> collective;
};

// Numbers the devices of all processes, and starts the fastest collective that all of them can use.
Connection connect(std::span<const Device> devices, Link& link, double timeout, bool try_library);

}  // namespace devmat::dist
