#pragma once

#include <algorithm>

#include "backend/cpu/gemm/blocking.hpp"
#include "backend/cpu/thread_pool.hpp"

namespace devmat::cpu {

// Between the scratch memory of two threads. Hardware prefetchers run past the end of what a thread writes, and would
// take lines from its neighbour.
inline constexpr int64_t kThreadGap = kPageBytes;

// So that the load can even out.
inline constexpr int64_t kTasksPerThread = 16;

// Bytes from one product of a batch to the next.
struct BatchSteps {
  int64_t a;
  int64_t b;
  int64_t c;
};

// Runs each part of each product as a task. If it fails, C is unchanged.
void run_in_parts(const Product& product, int64_t batch, const BatchSteps& steps, const Split& split,
                  const Blocking& blocking, const Kernels& kernels);

// Calls f(first, end, lane) on ranges that cover [0, count).
template <class F>
void parallel_ranges(int64_t count, int32_t threads, const F& f) {
  if (threads == 1) return f(0, count, 0);
  const int64_t each = divide_up(count, kTasksPerThread * threads);
  parallel_for(divide_up(count, each), threads,
               [=](int64_t task, int32_t lane) { f(task * each, std::min(count, (task + 1) * each), lane); });
}

}  // namespace devmat::cpu
