#pragma once

#include "backend/cuda/stream.hpp"
#include "core/commands/gemm.hpp"
#include "core/math/convert.hpp"

// Our own products, for machines without cuBLAS.
namespace devmat::cuda {

size_t builtin_gemm_scratch(Card& card, const Gemm& gemm);
// It splits K only if the stream's scratch has room for the partial sums.
void builtin_gemm(CudaStream& stream, const Gemm& gemm);

// C = activation(alpha * sums + beta * C + bias), where `sums` is `parts` batches to add up, `part_stride` apart, of
// float32, or float64 for float64. They may be C itself.
void gemm_epilogue(CudaStream& stream, const Gemm& gemm, const Matrices& sums, int64_t parts = 1,
                   int64_t part_stride = 0);

// Dense row-major sums for the product, at `data`.
inline Matrices dense_sums(const Gemm& gemm, void* data) { return {data, gemm.n, 1, gemm.m * gemm.n}; }
inline size_t dense_sums_bytes(const Gemm& gemm) {
  return static_cast<size_t>(gemm.batch * gemm.m * gemm.n) * item_size(work_dtype(gemm.input));
}

// The plain product of A and B, into `sums`.
inline Gemm bare_product(Gemm gemm, const Matrices& sums) {
  gemm.output = work_dtype(gemm.input);
  gemm.alpha = 1;
  gemm.beta = 0;
  gemm.c = sums;
  gemm.bias = nullptr;
  gemm.activation = Activation::kNone;
  return gemm;
}

}  // namespace devmat::cuda
