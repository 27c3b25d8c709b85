#pragma once

#include <cstddef>

namespace devmat {

class Backend;

// Contiguous bytes between two devices. A side on the CPU is pinned memory.
struct Transfer {
  void* to;
  const void* from;
  size_t bytes;
  Backend* to_gpu;  // null for the CPU
  Backend* from_gpu;
};

}  // namespace devmat
