// float32 and float64 weights are kept as the GEMM's panels, quantised ones as quantized/panels.hpp says, and half
// types in rows.
#include <algorithm>
#include <atomic>

#include "backend/cpu/ops/execute.hpp"
#include "backend/cpu/quantized/product.hpp"
#include "backend/cpu/thread_pool.hpp"
#include "core/streams/fault.hpp"

namespace devmat::cpu {
namespace {

constexpr int64_t kUnpackTaskBytes = 64 << 10;

const quantized::KernelSet& weight_kernels() {
  // Asking the processor is slow in a virtual machine.
  static constinit std::atomic<const quantized::KernelSet*> found{nullptr};
  if (found.load(std::memory_order_relaxed) == nullptr) found = &quantized::kernels_within(active_isa());
  return *found.load(std::memory_order_relaxed);
}

}  // namespace

size_t own_layout_bytes(const PackedMatrix& weight) {
  if (is_quantized(weight.format)) return quantized::panel_count(weight) * quantized::panel_bytes(weight);
  if (is_half(dtype_of(weight.format))) return 0;
  const Context context = default_context(dtype_of(weight.format));
  return gains_from_packing(weight.rows, context) ? packed_bytes(weight.columns, weight.rows, context) : 0;
}

void execute(const PackWeight& pack) {
  const PackedMatrix& to = pack.to;
  if (is_quantized(to.format)) return quantized::interleave(to, num_threads());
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
      if (is_quantized(from.format)) {
        quantized::read_blocks(from, row, 0, bytes / block_bytes(from.format), reinterpret_cast<uint8_t*>(to));
      } else {
        unpack_column(from.data, from.columns, from.rows, row, default_context(dtype_of(from.format)), to);
      }
    }
  });
}

void execute(const PackedGemm& p) {
  if (is_quantized(p.b.format)) {
    return quantized::multiply_blocks(p, weight_kernels(), default_context(DType::kFloat32));
  }
  const DType dtype = dtype_of(p.b.format);
  if (is_half(dtype)) return quantized::multiply_halves(p, weight_kernels(), default_context(DType::kFloat32));
  gemm_packed({dtype, dtype, 1, p.m, p.b.rows, p.b.columns, p.alpha, p.beta, p.a, {}, p.c, p.bias, p.activation},
              p.b.data, default_context(dtype));
}

void gemm_of_halves(const Gemm& product) {
  if (!quantized::has_few_half_rows(product)) return gemm(product);
  quantized::multiply_few_half_rows(product, weight_kernels(), default_context(product.input));
}

}  // namespace devmat::cpu
