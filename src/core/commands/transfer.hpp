#pragma once

#include <cstddef>

namespace devmat {

class Backend;

// Contiguous bytes between two devices. Each side is the memory, or the pinned memory, of the stream's device or of a
// peer.
struct Transfer {
  void* to;
  const void* from;
  size_t bytes;
  Backend* to_gpu;  // null for the CPU
  Backend* from_gpu;
};

}  // namespace devmat
