#pragma once

#include "backend/cpu/gemm/templates/tiling.hpp"

namespace devmat::cpu {
namespace {

// Adds kDepth rows of B, from row `first` on, to the one row of C, straight along all of them.
template <class V, int kDepth>
DEVMAT_INLINE void gemv_row_step(const Block& block, int64_t first) {
  using T = typename V::T;
  using Vec = typename V::Vec;
  Vec a[kDepth];
  DEVMAT_UNROLL
  for (int l = 0; l < kDepth; ++l) a[l] = V::splat(load<T>(block.a.at(0, first + l)));
  const Vec alpha = V::splat(static_cast<T>(block.alpha));
  const Vec beta = V::splat(first > 0 ? 1 : static_cast<T>(block.beta));
  const bool reads_c = first > 0 || block.beta != 0;
  RowPointers<kDepth> b(block.b.at(first, 0), block.b.row);
  char* c = block.c.data;
  const auto result = [&](const auto& read) __attribute__((always_inline)) {
    Vec sum = a[0] * read(b[0]);
    DEVMAT_UNROLL
    for (int l = 1; l < kDepth; ++l) sum = V::multiply_add(a[l], read(b[l]), sum);
    return V::multiply_add(alpha, sum, reads_c ? beta * read(c) : Vec{});
  };
  int64_t left = block.columns;
  for (; left >= V::kLanes; left -= V::kLanes, c += V::kBytes, b.advance(V::kBytes)) {
    store(c, result([](const char* from) __attribute__((always_inline)) { return load<Vec>(from); }));
  }
  if (left == 0) return;
  const typename V::Part part = V::part(left);
  V::store_part(c, result([&](const char* from) __attribute__((always_inline)) { return V::load_part(from, part); }),
                part);
}

// A row times a wide matrix is bound by memory, which serves a few long streams best.
template <class V>
void multiply_row(const Block& block) {
  int64_t l = 0;
  for (; l + 8 <= block.depth; l += 8) gemv_row_step<V, 8>(block, l);
  for (; l + 3 <= block.depth; l += 3) gemv_row_step<V, 3>(block, l);
  for (; l < block.depth; ++l) gemv_row_step<V, 1>(block, l);
}

}  // namespace
}  // namespace devmat::cpu
