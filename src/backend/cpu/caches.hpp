#pragma once

#include <cstdint>
#include <string>

namespace devmat::cpu {

// The data caches of one core, in bytes. The defaults stand in for whatever the system does not tell.
struct Caches {
  int64_t level1 = 32 << 10;
  int64_t level2 = 512 << 10;    // a core's share, if several have one in common
  int32_t threads_per_core = 1;  // which compete for both
};

// Asks the operating system. `root` is put before every path that is read.
Caches find_caches(const std::string& root = "");

}  // namespace devmat::cpu
