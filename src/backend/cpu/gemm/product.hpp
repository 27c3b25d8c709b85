#pragma once

#include <cstdint>

#include "backend/cpu/caches.hpp"
#include "backend/cpu/gemm/kernels.hpp"
#include "core/commands/gemm.hpp"

namespace devmat::cpu {

// The kernels, caches and threads that a product runs on. Tests make up their own, with emulated kernels or tiny
// caches.
struct Context {
  const Kernels& kernels;
  Caches caches;
  int32_t threads;
};

// One product of a batch, or a part of one: C = activation(alpha * A * B + beta * C + bias).
struct Product {
  Strided a;
  Strided b;
  Strided c;
  Strided bias;  // no data for no bias
  int64_t m;
  int64_t n;
  int64_t k;
  double alpha;
  double beta;
  Activation activation;
  int32_t output_size;  // bytes of an element of C
  const char* panels;   // B as pack_operand() left it, or null
  // If only a triangle of C is wanted, its first row meets the diagonal in this column, which may lie outside C.
  Triangle triangle = Triangle::kNone;
  int64_t diagonal = 0;
  const ComplexFactors* complex = nullptr;  // if it stands for a complex product, as complex.hpp describes

  // The same result, as Cᵀ = Bᵀ·Aᵀ.
  void transpose() {
    const Strided old_a = a;
    const int64_t old_m = m;
    a = b.transposed();
    b = old_a.transposed();
    c = c.transposed();
    bias = bias.transposed();
    m = n;
    n = old_m;
  }
};

inline auto epilogue_of(const Product& p, const Kernels& kernels) {
  return p.output_size == kernels.value_size ? kernels.epilogue : kernels.narrowing_epilogue;
}

// A side of length 1 counts as contiguous, whatever its stride says.
inline Strided strided(const Matrices& x, int64_t rows, int64_t columns, int64_t size) {
  return {static_cast<char*>(x.data), rows > 1 ? x.row_stride * size : size,
          columns > 1 ? x.column_stride * size : size};
}

// For sizes, which are never negative. Most divisors here are powers of two or small, and a 64-bit division takes as
// long as a tiny product does.
inline int64_t divide_up(int64_t size, int64_t divisor) {
  const auto sum = static_cast<uint64_t>(size + divisor - 1);
  if ((divisor & (divisor - 1)) == 0) return static_cast<int64_t>(sum >> __builtin_ctzll(divisor));
  if (sum >> 32 == 0) return static_cast<uint32_t>(sum) / static_cast<uint32_t>(divisor);
  return static_cast<int64_t>(sum / divisor);
}

inline int64_t round_up(int64_t size, int64_t multiple) { return divide_up(size, multiple) * multiple; }

}  // namespace devmat::cpu
