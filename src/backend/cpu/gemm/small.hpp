#pragma once

#include <algorithm>

#include "backend/cpu/gemm/method.hpp"

namespace devmat::cpu {

// Whether a product needs neither blocks nor conversions.
inline bool is_small(const Product& p, const Context& context) {
  const Kernels& kernels = context.kernels;
  const int64_t largest = std::max({p.m * p.k, p.k * p.n, p.m * p.n});
  return largest <= context.caches.level1 && 2 * largest * kernels.value_size <= context.caches.level1 &&
         kernels.input_size == kernels.value_size && p.panels == nullptr;
}

// Does such a product on this thread, with one call of a kernel. It is already transposed if `method` says so.
void run_small(const Product& product, const Method& method, const Kernels& kernels);

}  // namespace devmat::cpu
