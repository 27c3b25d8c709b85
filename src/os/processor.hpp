#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace devmat::os {

struct DataCache {
  int32_t level;
  int64_t bytes;
  int32_t threads;  // the hardware threads that share it
};

// Those of the first processor, as far as the system tells. `root` is put before every path that is read.
std::vector<DataCache> data_caches(const std::string& root = "");

// What the system calls the processor; empty if it does not say.
std::string processor_model();

// Whether it is a 64-bit Arm with the dotprod extension.
bool has_arm_dot_product();

}  // namespace devmat::os
