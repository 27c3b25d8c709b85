// float32 and float64 weights are kept as the GEMM's panels.
#include "backend/cpu/ops/execute.hpp"
#include "backend/cpu/thread_pool.hpp"
#include "core/streams/fault.hpp"

namespace devmat::cpu {
namespace {

constexpr int64_t kUnpackTaskBytes = 64 << 10;

}  // namespace

size_t own_layout_bytes(const PackedMatrix& weight) {
  if (is_quantized(weight.format) || is_half(dtype_of(weight.format))) return 0;
  const Context context = default_context(dtype_of(weight.format));
  return gains_from_packing(weight.rows, context) ? packed_bytes(weight.columns, weight.rows, context) : 0;
}

void execute(const PackWeight& pack) {
  const PackedMatrix& to = pack.to;
  pack_operand({pack.from.data, pack.from.column_stride, pack.from.row_stride, 0}, to.columns, to.rows,
               default_context(dtype_of(to.format)), to.data);
}

void execute(const UnpackWeight& unpack) {
  const PackedMatrix& from = unpack.from;
  const int64_t bytes = from.row_bytes();
  const int64_t each = divide_up(kUnpackTaskBytes, bytes);
  parallel_for(divide_up(unpack.count, each), [&](int64_t task) {
    for (int64_t i = task * each; i < std::min(unpack.count, (task + 1) * each); ++i) {
      const int64_t index = unpack.indices != nullptr ? integer_at(unpack.indices, unpack.index_dtype, i) : i;
      if (index < -from.rows || index >= from.rows) report({index, from.rows, Fault::kIndex});
      const int64_t row = index < 0 ? index + from.rows : index;
      char* const to = static_cast<char*>(unpack.to) + i * bytes;
      unpack_column(from.data, from.columns, from.rows, row, default_context(dtype_of(from.format)), to);
    }
  });
}

void execute(const PackedGemm& p) {
  const DType dtype = dtype_of(p.b.format);
  gemm_packed({dtype, dtype, 1, p.m, p.b.rows, p.b.columns, p.alpha, p.beta, p.a, {}, p.c, p.bias, p.activation},
              p.b.data, default_context(dtype));
}

}  // namespace devmat::cpu
