#pragma once

#include "core/commands/packed.hpp"
#include "core/streams/fault.hpp"

namespace devmat::cuda {

// The most rows of A that read a weight's blocks directly. Each takes a register for its sum.
inline constexpr int kMostPackedRows = 8;

// A warp takes one row of the weight.
inline constexpr int kPackedGemvThreads = 128;

struct QuantizeLaunch {
  Quantize quantize;
  Fault* fault;
};

}  // namespace devmat::cuda
