#pragma once

#include "core/activation.hpp"
#include "core/dtype.hpp"
#include "core/loop.hpp"

namespace devmat::cuda {

inline constexpr int kActivateThreads = 256;

// Applies an activation in place, after a product that cuBLASLt could not fuse it into.
struct Activate {
  Loop<1> loop;
  int32_t item_size;  // one element, or several that are neighbours
  DType dtype;
  Activation activation;
};

}  // namespace devmat::cuda
