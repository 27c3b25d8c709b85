#pragma once

#include <cstdint>
#include <utility>

#include "core/dtype.hpp"
#include "core/math/activation.hpp"

namespace devmat {

// A batch of matrices. Strides count elements and may be zero or negative; that of a dimension of size 1 means nothing.
struct Matrices {
  void* data;
  int64_t row_stride;
  int64_t column_stride;
  int64_t batch_stride;
};

// C = activation(alpha * A * B + beta * C + bias) for each of `batch` products, with A m×k and B k×n.
// Checked already: batch, m and n are positive, and C overlaps neither itself nor any input.
// With beta = 0, C is not read. With k = 0, A and B are not read; alpha = 0 arrives as k = 0.
struct Gemm {
  DType input;   // of A and B: a float type
  DType output;  // of C: the same, or float32 for a half input
  int64_t batch;
  int64_t m;
  int64_t n;
  int64_t k;
  double alpha;
  double beta;
  Matrices a;
  Matrices b;
  Matrices c;
  const void* bias = nullptr;  // n contiguous elements of the output's dtype, added to every row; or null
  Activation activation = Activation::kNone;
  // Lets the order of the sums depend on the values, so that a row's last bits may change with the other rows, and lets
  // a failure leave C spoiled.
  bool relaxed = false;
};

enum class Triangle : uint8_t { kNone, kLower, kUpper };

// What a product of complex matrices has beyond a real one.
struct ComplexFactors {
  double alpha_real;
  double alpha_imaginary;
  double beta_imaginary;
  bool conjugate_a;
  bool conjugate_b;
};

// The same product as Cᵀ = Bᵀ Aᵀ. The bias then goes with the rows.
inline Gemm transposed(Gemm gemm) {
  std::swap(gemm.m, gemm.n);
  std::swap(gemm.a, gemm.b);
  for (Matrices* x : {&gemm.a, &gemm.b, &gemm.c}) std::swap(x->row_stride, x->column_stride);
  return gemm;
}

}  // namespace devmat
