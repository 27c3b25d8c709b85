#include <algorithm>

#include "backend/cpu/ops/execute.hpp"
#include "backend/cpu/thread_pool.hpp"
#include "core/math/blocks.hpp"
#include "core/streams/fault.hpp"

namespace devmat::cpu {
namespace {

constexpr int64_t kTaskWeights = 1 << 15;

// Calls f(index) for each group of `size` weights.
template <class F>
void for_each_group(const PackedMatrix& matrix, int64_t size, const F& f) {
  const int64_t count = matrix.rows * matrix.columns / size;
  const int64_t each = kTaskWeights / size;
  parallel_for(divide_up(count, each), [&](int64_t task) {
    const int64_t end = std::min(count, (task + 1) * each);
    for (int64_t index = task * each; index < end; ++index) f(index);
  });
}

}  // namespace

void execute(const Quantize& quantize) {
  const PackedMatrix& to = quantize.to;
  const int64_t size = block_weights(to.format);
  for_each_group(to, size, [&](int64_t block) {
    const int64_t first = block * size;
    if (!quantize_block(to.format, quantize.from + first,
                        static_cast<uint8_t*>(to.data) + block * block_bytes(to.format))) {
      report({first / to.columns, first % to.columns, Fault::kWeight});
    }
  });
}

void execute(const Dequantize& dequantize) {
  const auto* blocks = static_cast<const uint8_t*>(dequantize.from.data);
  visit_block_format(dequantize.from.format, [&](auto format) {
    for_each_group(dequantize.from, kRunWeights, [&](int64_t run) {
      dequantize_run<decltype(format)::value>(blocks, run, dequantize.to + run * kRunWeights);
    });
  });
}

}  // namespace devmat::cpu
