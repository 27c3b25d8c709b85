#pragma once

#include <algorithm>

#include "backend/cpu/thread_pool.hpp"
#include "core/commands/loop.hpp"

namespace devmat::cpu {

// Calls run(offsets, count) for each run along the innermost dimension within elements [first, last) of the loop.
template <int N, class Run>
void walk_range(const Loop<N>& loop, int64_t first, int64_t last, const Run& run) {
  const int32_t inner = loop.ndim - 1;
  int64_t offsets[N];
  loop.locate(first, offsets);
  if (inner == 0) return run(offsets, last - first);
  int64_t index[kMaxDims];
  for (int64_t rest = first, d = inner; d >= 0; rest /= loop.shape[d--]) index[d] = rest % loop.shape[d];
  while (first < last) {
    const int64_t count = std::min(loop.shape[inner] - index[inner], last - first);
    run(offsets, count);
    first += count;
    // Back to the start of the row, then on to the next, carrying outwards.
    for (int i = 0; i < N; ++i) offsets[i] -= index[inner] * loop.strides[i][inner];
    index[inner] = 0;
    for (int32_t d = inner - 1; d >= 0; --d) {
      const bool carries = ++index[d] == loop.shape[d];
      for (int i = 0; i < N; ++i) offsets[i] += loop.strides[i][d] * (carries ? 1 - loop.shape[d] : 1);
      if (!carries) break;
      index[d] = 0;
    }
  }
}

// The same over the whole loop, shared between threads in tasks of `grain` elements once there are a few of those.
template <int N, class Run>
void walk(const Loop<N>& loop, int64_t grain, const Run& run) {
  const int64_t size = loop.size();
  if (size < 2 * grain) return walk_range(loop, 0, size, run);
  parallel_for((size + grain - 1) / grain,
               [&](int64_t task) { walk_range(loop, task * grain, std::min(size, (task + 1) * grain), run); });
}

}  // namespace devmat::cpu
