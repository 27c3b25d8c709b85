#pragma once

#include <algorithm>
#include <cmath>

#include "backend/cpu/gemm/method.hpp"
#include "backend/cpu/gemm/tuning.hpp"

namespace devmat::cpu {

// How a batch of products is cut into tasks. Each task packs for itself, so none waits for another, and the result
// does not depend on which thread runs which.
struct Split {
  int32_t threads;
  // The size of a task's part of a product. The last part each way may be smaller, or along K a little larger.
  int64_t rows;
  int64_t columns;
  int64_t depth;
  int64_t depth_parts;
};

// How many threads, up to `most`, pay their way on work of this many cycles. Each further one costs more to start and
// to wait for than the one before.
inline int32_t useful_threads(float cycles, int32_t most, const Tuning& tuning) {
  if (most == 1 || cycles < 2 * tuning.cycles.min_per_thread) return 1;
  const float shares = cycles / tuning.cycles.min_per_thread;
  return static_cast<int32_t>(std::min({shares, 2 * std::sqrt(shares), static_cast<float>(most)}));
}

// `product` is already transposed if `method` says so.
Split choose_split(const Product& product, int64_t batch, const Method& method, const Context& context);

}  // namespace devmat::cpu
