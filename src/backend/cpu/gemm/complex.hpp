#pragma once

#include "backend/cpu/gemm/product.hpp"

// Complex products on the real kernels, by the 1m method. A row of a complex matrix is a real row of twice the length,
// and C = A·B holds for such rows of A and C once packing has turned each element x + iy of B into the block [x y; -y
// x].
//
// So the Product has twice the n and the k. Its strides along those are half a complex element's, and are right only at
// even indices, where every block starts.
namespace devmat::cpu {

// In place of Kernels::pack_rows, pack_panels and a beta that is not real. The sizes are the real product's.
void pack_complex_a(const Pack& request, const Kernels& kernels);
void pack_complex_b(const Pack& request, const Product& product, const Kernels& kernels);
void scale_complex_c(const Strided& c, int64_t rows, int64_t columns, const Product& product);

}  // namespace devmat::cpu
