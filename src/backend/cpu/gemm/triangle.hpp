#pragma once

#include "backend/cpu/gemm/product.hpp"

namespace devmat::cpu {

// Kernels::outer for one triangle of a block whose B is in panels. `diagonal` is as in Product.
void multiply_triangle(const Block& block, Triangle triangle, int64_t diagonal, const Kernels& kernels);

}  // namespace devmat::cpu
