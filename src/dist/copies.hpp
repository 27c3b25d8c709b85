#pragma once

#include "dist/link.hpp"

namespace devmat::dist {

// The collective that needs no vendor library: copies between the local devices, and through the host and `link`
// between processes. `firsts` has each process's first rank, then the number of ranks.
std::unique_ptr<Collective> collective_by_copies(Link& link, std::vector<int32_t> firsts);

}  // namespace devmat::dist
