#pragma once

#include <cstdint>
#include <string>

#include "devmat/devmat.h"

namespace bench {

// `batch` row-major products C = op(A)·op(B), one after another in memory. Every library gets the same values at the
// same alignment.
struct Problem {
  Problem(devmat_dtype type, int64_t rows, int64_t columns, int64_t depth, bool transpose_a, bool transpose_b,
          int64_t products = 1);

  int64_t lda() const { return trans_a ? m : k; }
  int64_t ldb() const { return trans_b ? k : n; }
  double flops() const { return 2.0 * static_cast<double>(batch * m * n * k); }

  // Throws unless all of C has been written, and a sample of it agrees with a sum in double.
  void check(bool after_gelu) const;

  devmat_dtype dtype;
  int64_t m;
  int64_t n;
  int64_t k;
  bool trans_a;
  bool trans_b;
  int64_t batch;
  // The next Problem reuses this memory.
  void* a;
  void* b;
  void* c;
};

devmat_dtype parse_dtype(const std::string& name);

}  // namespace bench
