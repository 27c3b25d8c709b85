#pragma once

#include <cstdint>

// The argument of the kernels that the double's own tests launch.
struct Probe {
  int32_t* data;
  int64_t value;
};
