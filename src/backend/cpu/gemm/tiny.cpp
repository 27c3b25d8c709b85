#include "backend/cpu/gemm/tiny.hpp"

#include "backend/cpu/gemm/host.hpp"
#include "backend/cpu/gemm/processor.hpp"

namespace devmat::cpu {
namespace {

void multiply_with_packed_b(const TinyShape& shape, const char* a, const char* b, char* c, int64_t rows,
                            const Scaling* scaling) {
  const auto& plan = static_cast<const TinyPlan&>(shape);
  const Kernels& kernels = *plan.kernels;
  alignas(kCacheLine) char packed[kTinyPackedBytes];
  const int64_t stride = ((plan.columns + kernels.lanes - 1) & -int64_t{kernels.lanes}) * kernels.value_size;
  kernels.pack_rows(
      {{const_cast<char*>(b), plan.b_row, plan.b_column}, plan.depth, plan.columns, packed, stride, plan.columns, 0});
  kernels.tiny(rows, plan.columns)({plan.a_row, plan.a_column, stride, plan.c_row, plan.columns, plan.depth}, a, packed,
                                   c, rows, scaling);
}

void multiply_with_dot_tiles(const TinyShape& shape, const char* a, const char* b, char* c, int64_t rows,
                             const Scaling* scaling) {
  const auto& plan = static_cast<const TinyPlan&>(shape);
  const Strided left = {const_cast<char*>(a), plan.a_row, plan.a_column};
  const Strided right = {const_cast<char*>(b), plan.b_row, plan.b_column};
  const Strided result = {c, plan.c_row, plan.kernels->value_size};
  const auto [alpha, beta] = scaling != nullptr ? *scaling : Scaling{1, 0};
  // A single row is done as a column, whose tiles are larger.
  plan.kernels->dot(rows > 1 ? Block{left, right, result, rows, plan.columns, plan.depth, alpha, beta}
                             : Block{right.transposed(), left.transposed(), result.transposed(), plan.columns, 1,
                                     plan.depth, alpha, beta});
}

}  // namespace

void choose_tiny_method(TinyPlan& plan, bool fills_vectors) {
  const Kernels& kernels = *plan.kernels;
  const CycleCosts& cycles = kernels.tuning.cycles;
  const int64_t size = kernels.value_size;
  const bool packs = plan.columns > 1 && plan.b_column != size;
  const int64_t vectors = divide_up(plan.columns, kernels.lanes);
  const int64_t b_vectors = plan.depth * vectors;
  const bool outer_suits = fills_vectors && (!packs || b_vectors * kernels.lanes * size <= kTinyPackedBytes);
  const float outer = static_cast<float>(plan.rows * b_vectors) * cycles.fma * cycles.narrow_tile_factor +
                      (packs ? cycles.pass_overhead + static_cast<float>(b_vectors) * cycles.pack_transpose : 0);

  if (plan.depth >= kernels.lanes && plan.a_column == size && plan.b_row == size) {
    const auto dot_steps = static_cast<float>(divide_up(plan.depth, kernels.lanes));
    const float dot = static_cast<float>(plan.rows * plan.columns) *
                      (dot_steps * cycles.fma * cycles.dot_tile_factor + cycles.horizontal_sum);
    if (dot < outer) {
      plan.kernel = multiply_with_dot_tiles;
      return;
    }
  }
  if (plan.a_row == size) {
    // The planner would run the vectors down A's columns, and transpose the result.
    const int64_t fmas = plan.columns * plan.depth * divide_up(plan.rows, kernels.lanes);
    const auto stores = static_cast<float>(plan.rows * vectors);
    if (4 * cycles.planning + static_cast<float>(fmas) * cycles.fma + stores * cycles.epilogue < outer) return;
  }
  if (outer_suits) plan.kernel = packs ? multiply_with_packed_b : kernels.tiny(plan.rows, plan.columns);
}

void plan_tiny(int64_t m, int64_t n, int64_t k, const int64_t* strides, DType dtype, TinyPlan& plan) {
  plan_tiny(m, n, k, strides, active_kernels(dtype), plan);
}

}  // namespace devmat::cpu
