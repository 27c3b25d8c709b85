#pragma once

#include "backend/cpu/gemm/product.hpp"

namespace devmat::cpu {

// Which kernel does a product, and which way round.
struct Method {
  bool dot;         // dot-product tiles, not outer-product ones
  bool transposed;  // as Cᵀ = Bᵀ·Aᵀ
  float cycles;     // an estimate, for one thread
};

// The cheapest by estimate. It depends on the sizes and strides only.
Method choose_method(const Product& product, const Context& context);

// Whether the kernels can read an input where it lies, as far as its type goes.
inline bool reads_input(const Kernels& kernels, int64_t k) {
  return kernels.input_size * kernels.value_depth == kernels.value_size && (k & (kernels.value_depth - 1)) == 0;
}

// Whether outer-product tiles can broadcast from A where it lies without losing speed.
bool broadcasts_in_place(const Product& product, const Context& context);

}  // namespace devmat::cpu
