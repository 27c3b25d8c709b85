#include <algorithm>

#include "backend/cpu/ops/execute.hpp"
#include "backend/cpu/ops/philox.h"
#include "backend/cpu/thread_pool.hpp"

namespace devmat::cpu {

void execute(const Arange& arange) {
  constexpr int64_t kGrain = 32 << 10;
  parallel_for((arange.size + kGrain - 1) / kGrain, [&](int64_t task) {
    visit_dtype(arange.dtype, [&]<class T>(T) {
      const Arange range = arange;  // the stores cannot change a copy
      const int64_t end = std::min(range.size, (task + 1) * kGrain);
      for (int64_t i = task * kGrain; i < end; ++i) static_cast<T*>(range.data)[i] = range.at<T>(i);
    });
  });
}

void execute(const Random& random) {
  constexpr int64_t kCounters = 1024;
  const int64_t counters = random.counters();
  parallel_for((counters + kCounters - 1) / kCounters, [&](int64_t task) {
    const int64_t first = task * kCounters;
    const int64_t count = std::min(kCounters, counters - first);
    uint32_t words[4 * kCounters];
    philox_words(random.seed, random.first_counter() + first, count, words);
    visit_float_dtype(random.dtype, [&]<class T>(T) {
      for (int64_t n = 0; n < count; ++n) random.store<T>(first + n, words + 4 * n);
    });
  });
}

}  // namespace devmat::cpu
