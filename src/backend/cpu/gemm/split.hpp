#pragma once

#include "backend/cpu/gemm/method.hpp"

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

// How many threads, up to `most`, pay their way on work of this many cycles.
int32_t useful_threads(float cycles, int32_t most);

// `product` is already turned the way that `method` says.
Split choose_split(const Product& product, int64_t batch, const Method& method, const Machine& machine);

}  // namespace devmat::cpu
