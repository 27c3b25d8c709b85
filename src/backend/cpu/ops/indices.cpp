#include "backend/cpu/ops/indices.hpp"

#include <algorithm>
#include <atomic>

#include "backend/cpu/loops/loops.hpp"
#include "backend/cpu/thread_pool.hpp"
#include "core/math/convert.hpp"

namespace devmat::cpu {

void check_indices(const Line& indices, int64_t count, int64_t rows, Fault::Kind kind) {
  constexpr int64_t kGrain = 128 << 10;
  const int64_t least = indices.dtype == DType::kUInt64 ? 0 : -rows;
  const auto all_within = vector_loops().all_within;
  std::atomic<bool> any_outside = false;
  parallel_for((count + kGrain - 1) / kGrain, [&](int64_t task) {
    int64_t buffer[kIndexBlock];
    const int64_t last = std::min(count, (task + 1) * kGrain);
    for (int64_t first = task * kGrain; first < last; first += kIndexBlock) {
      const int64_t size = std::min(kIndexBlock, last - first);
      if (!all_within(dense(indices.from(first), size, buffer), size, least, rows - 1)) any_outside = true;
    }
  });
  if (!any_outside) return;
  for (int64_t i = 0; i < count; ++i) {
    const int64_t index = integer_at(indices.data, indices.dtype, i * indices.stride);
    if (index < -rows || index >= rows) report({index, rows, kind});
  }
}

}  // namespace devmat::cpu
