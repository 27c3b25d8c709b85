#define R123_USE_SSE 0
#include <Random123/philox.h>

#include "backend/cuda/kernels/groups.cuh"
#include "core/commands/arange.hpp"
#include "core/commands/random.hpp"

namespace devmat::cuda {

DEVMAT_KERNEL(arange_items, kOperationThreads, Arange, arange) {
  for (int64_t i = thread_index(); i < arange.size; i += thread_count()) {
    visit_dtype(arange.dtype, [&](auto item) {
      using T = decltype(item);
      static_cast<T*>(arange.data)[i] = arange.at<T>(i);
    });
  }
}

DEVMAT_KERNEL(random_items, kOperationThreads, Random, random) {
  const philox4x32_key_t key = {{static_cast<uint32_t>(random.seed), static_cast<uint32_t>(random.seed >> 32)}};
  const uint64_t first = random.first_counter();
  const int64_t counters = random.counters();
  for (int64_t n = thread_index(); n < counters; n += thread_count()) {
    const uint64_t counter = first + n;
    const philox4x32_ctr_t input = {{static_cast<uint32_t>(counter), static_cast<uint32_t>(counter >> 32), 0, 0}};
    const philox4x32_ctr_t words = philox4x32(input, key);
    visit_float_dtype(random.dtype, [&](auto item) { random.store<decltype(item)>(n, words.v); });
  }
}

}  // namespace devmat::cuda
