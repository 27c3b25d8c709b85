#pragma once

#include <array>
#include <cstdint>
#include <istream>

#include "devmat/devmat.h"

namespace bench {

// GEMV has n = 1. SYRK has m = n, takes A's transpose for B, and writes the lower triangle.
enum class Routine : uint8_t { kGemm, kGemv, kSyrk };

// `batch` products C = op(A)·op(B), one after another in memory.
struct Shape {
  devmat_dtype dtype;
  int64_t m;
  int64_t n;
  int64_t k;
  bool trans_a = false;
  bool trans_b = false;
  int64_t batch = 1;
  bool column_major = false;
  bool complex = false;  // each element is two of the dtype
  Routine routine = Routine::kGemm;

  int64_t lda() const { return trans_a != column_major ? m : k; }
  int64_t ldb() const { return trans_b != column_major ? k : n; }
  int64_t ldc() const { return column_major ? m : n; }
  // Between the rows and the columns of op(A), op(B) and C.
  std::array<int64_t, 6> strides() const;
  double flops() const { return 2.0 * static_cast<double>(batch * m * n * k); }
  bool is_real_gemm() const { return routine == Routine::kGemm && !complex; }
};

// Every library gets the same values at the same alignment.
struct Problem : Shape {
  explicit Problem(const Shape& shape);

  // The same memory as a row-major product, which is Cᵀ = Bᵀ·Aᵀ for a column-major one.
  Problem row_major() const;

  // Throws unless all of C has been written, and a sample of it agrees with a sum in double.
  void check(bool after_gelu) const;

  // The next Problem reuses this memory.
  void* a;
  void* b;
  void* c;
};

// "DTYPE M N K TRANS_A TRANS_B BATCH COLUMN_MAJOR ROUTINE", with NumPy's names for the dtypes.
Shape read_shape(std::istream& words);

}  // namespace bench
