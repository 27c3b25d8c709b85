#include <algorithm>

#include "backend/cpu/loops/loops.hpp"
#include "backend/cpu/ops/execute.hpp"
#include "backend/cpu/ops/philox.h"
#include "backend/cpu/ops/stage.hpp"
#include "backend/cpu/thread_pool.hpp"

namespace devmat::cpu {
namespace {

void write_float_range(const Arange& arange, int64_t first, int64_t last) {
  constexpr int64_t kRampBlock = 512;
  alignas(64) double buffer[kRampBlock];
  for (; first < last; first += kRampBlock) {
    const int64_t count = std::min(kRampBlock, last - first);
    const Line to = Line{arange.data, arange.dtype, 1}.from(first);
    double* values = to.is_dense(DType::kFloat64) ? static_cast<double*>(to.data) : buffer;
    vector_loops().ramp(values, first, static_cast<int32_t>(count), arange.start, arange.step);
    if (values == buffer) stage_out(to, count, DType::kFloat64, buffer);
  }
}

}  // namespace

void execute(const Arange& arange) {
  constexpr int64_t kGrain = 32 << 10;
  parallel_for((arange.size + kGrain - 1) / kGrain, [&](int64_t task) {
    const int64_t end = std::min(arange.size, (task + 1) * kGrain);
    visit_dtype(arange.dtype, [&]<class T>(T) {
      if constexpr (kIsFloat<T>) {
        write_float_range(arange, task * kGrain, end);
      } else {
        const Arange range = arange;  // the stores cannot change a copy
        for (int64_t i = task * kGrain, last = end; i < last; ++i) static_cast<T*>(range.data)[i] = range.at<T>(i);
      }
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
