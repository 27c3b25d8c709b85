#pragma once

#include <utility>

#include "backend/cpu/gemm/product.hpp"

namespace devmat::cpu {

inline constexpr int64_t kTinyPackedBytes = 8 << 10;  // on the stack

// Chooses between packing B and dot-product tiles, for a plan whose B is not contiguous along its rows or whose C is
// narrow. It may find that the product is not tiny after all.
void choose_tiny_method(TinyPlan& plan, bool fills_vectors);

// As in host.hpp. Inlined, since it takes as long as the product may.
DEVMAT_INLINE void plan_tiny(int64_t m, int64_t n, int64_t k, const int64_t* strides, const Kernels& kernels,
                             TinyPlan& plan) {
  const Tuning& tuning = kernels.tuning;
  const int64_t size = kernels.value_size;
  plan.kernel = nullptr;
  if ((m | n | k) >> 16 != 0 || kernels.input_size != size) return;

  // The vectors run along C's unit stride. A single column is a row too, which suits a column-major A.
  const bool by_rows = n == 1 || strides[5] == 1;
  const bool by_columns = m == 1 || strides[4] == 1;
  plan.transposed = by_columns && (!by_rows || (n == 1 && strides[0] == 1));
  if (plan.transposed) {
    std::swap(m, n);
    plan.a_row = strides[3] * size;
    plan.a_column = strides[2] * size;
    plan.b_row = strides[1] * size;
    plan.b_column = strides[0] * size;
    plan.c_row = strides[5] * size;
  } else if (by_rows) {
    plan.a_row = strides[0] * size;
    plan.a_column = strides[1] * size;
    plan.b_row = strides[2] * size;
    plan.b_column = strides[3] * size;
    plan.c_row = strides[4] * size;
  } else {
    return;
  }
  plan.rows = m;
  plan.columns = n;
  plan.depth = k;
  plan.kernels = &kernels;

  const int64_t vectors = (n + kernels.lanes - 1) >> __builtin_ctz(kernels.lanes);
  if (m * k * vectors > tuning.tiny_max_fmas || (m > k ? m : k) * vectors > tuning.tiny_max_vectors) return;
  const bool fills_vectors =
      m * k <= tuning.tiny_max_mk || 4 * n >= 3 * kernels.lanes || (m <= tuning.tiny_max_m && 2 * n >= kernels.lanes);
  const bool may_use_dot = k >= kernels.lanes && plan.b_row == size;
  if (fills_vectors && (n == 1 ? !may_use_dot : plan.b_column == size)) [[likely]] {
    plan.kernel = kernels.tiny(m, n);
  } else {
    choose_tiny_method(plan, fills_vectors);
  }
}

}  // namespace devmat::cpu
