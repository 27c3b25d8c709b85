#pragma once

#include "core/commands/attention.hpp"
#include "core/streams/fault.hpp"

namespace devmat::cuda {

// A block works out a tile of one group's output, over one part of its keys. Each warp has kWarpRows of the rows.
struct AttentionLaunch {
  static constexpr int kWarpRows = 8;
  static constexpr int kMostWarps = 4;
  static constexpr int kColumns = 128;

  Attention attention;
  int64_t row_tiles;
  int64_t column_tiles;
  int64_t parts;
  float* partials;  // with several parts: [group][row][part][the weighted values, the largest score, the sum]
  Fault* fault;

  DEVMAT_HOST_DEVICE int64_t tiles() const { return attention.groups.size() * row_tiles * column_tiles; }
  DEVMAT_HOST_DEVICE int64_t partial_floats() const { return attention.value_size + 2; }
};

}  // namespace devmat::cuda
