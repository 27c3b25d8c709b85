#pragma once

#include <cstdint>

namespace devmat::cuda {

inline constexpr int kTrainingThreads = 256;

// The most calls of team.sum() and team.max() that a row's formula makes.
inline constexpr int kMostRowReductions = 5;

// How threads share the rows of a layer norm or a loss: a warp or a block for each, or several blocks for a long one.
// Blocks cannot wait for each other, so the formula is then launched once for each of its reductions and once more.
// Launch p reads the results of the reductions before number p, works out its block's share of that one, and stops.
struct RowTeams {
  int32_t size;
  int32_t parts;
  int32_t phase;
  bool last;       // the launch that writes the results
  double* shares;  // [row][reduction][part]
};

template <class RowCommand>
struct RowLaunch {
  RowCommand command;
  RowTeams teams;
};

}  // namespace devmat::cuda
