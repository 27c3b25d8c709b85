#pragma once

#include <cstdint>

namespace devmat::cpu {

struct Kernels;

// A product that lies in L1, without what changes from call to call. Strides count bytes.
struct TinyShape {
  int64_t a_row;
  int64_t a_column;
  int64_t b_row;
  int64_t c_row;
  int64_t columns;  // along which C is contiguous, and for the micro-kernels B too
  int64_t depth;
};

struct Scaling {
  double alpha;
  double beta;
};

// C = alpha * A * B + beta * C, with all arguments in registers. No scaling means alpha = 1 and beta = 0.
using TinyKernel = void (*)(const TinyShape&, const char* a, const char* b, char* c, int64_t rows, const Scaling*);

// One call that does a tiny product in any layout, with no scratch memory and no threads.
struct TinyPlan : TinyShape {
  TinyKernel kernel;  // null if the product is not tiny
  int64_t rows;
  bool transposed;  // as Cᵀ = Bᵀ·Aᵀ
  int64_t b_column;
  const Kernels* kernels;

  // alpha is not 0.
  void run(double alpha, const void* a, const void* b, double beta, void* c) const {
    const Scaling scaling = {alpha, beta};
    const bool plain = __builtin_bit_cast(uint64_t, alpha) == __builtin_bit_cast(uint64_t, 1.0) &&
                       __builtin_bit_cast(uint64_t, beta) == 0;
    kernel(*this, static_cast<const char*>(transposed ? b : a), static_cast<const char*>(transposed ? a : b),
           static_cast<char*>(c), rows, plain ? nullptr : &scaling);
  }
};

}  // namespace devmat::cpu
