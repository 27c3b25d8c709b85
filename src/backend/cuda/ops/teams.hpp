#pragma once

#include <bit>

#include "backend/cuda/ops/launch.hpp"

namespace devmat::cuda {

// Blocks of kOperationThreads that fill a multiprocessor.
inline constexpr int64_t kBlocksPerMultiprocessor = 8;

inline int64_t power_of_two_from(int64_t n) { return static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(n))); }

// For rows of `length` elements, of which a thread takes `batch` at a time.
inline Teams plan_teams(Card& card, int64_t rows, int64_t length, int batch, bool across) {
  constexpr int64_t kWarp = 32;
  constexpr int64_t kLeastPerThread = 64;  // fewer elements do not pay for merging a team's results
  // A warp should read neighbours, whether they lie along a row or across the rows; there, a cache line of halves.
  const int64_t least = across ? 1 : std::min(kWarp, power_of_two_from(divide_up(length, std::min(batch, 8))));
  const int64_t most = across ? kOperationThreads / std::min(2 * kWarp, power_of_two_from(rows)) : kOperationThreads;
  const int64_t size = std::clamp(power_of_two_from(length / kLeastPerThread), least, most);
  Teams teams{rows, static_cast<int32_t>(size), 1, across};
  const int64_t wanted = kBlocksPerMultiprocessor * card.multiprocessors() / teams.blocks();
  teams.parts = static_cast<int32_t>(std::max<int64_t>(1, std::min(wanted, length / (size * kLeastPerThread))));
  return teams;
}

template <class Launch>
void launch_teams(CudaStream& stream, const char* kernel, const Launch& launch) {
  stream.launch(kernel, stream.blocks_for(launch.teams.blocks(), 1), launch.teams.threads(), launch);
}

}  // namespace devmat::cuda
