#pragma once

#include "backend/cuda/kernels/gemm.hpp"
#include "backend/cuda/kernels/grid.cuh"

namespace devmat::cuda {

// One element of C, before its rounding. `old` counts only if beta is not 0.
template <class T>
DEVMAT_DEVICE T gemm_result(const Gemm& gemm, T sum, T old, T bias) {
  T value = gemm.k > 0 ? static_cast<T>(gemm.alpha) * sum : T{0};
  if (gemm.beta != 0) value += static_cast<T>(gemm.beta) * old;
  if (gemm.bias != nullptr) value += bias;
  return activate(gemm.activation, value);
}

// Finishes the element of C at `offset`, with element `bias_index` of the bias.
template <class In>
DEVMAT_DEVICE void gemm_finish(const Gemm& gemm, int64_t offset, int64_t bias_index, Compute<In> sum) {
  using T = Compute<In>;
  const bool narrow = kIsHalf<In> && gemm.output == gemm.input;
  const auto read = [&](const void* data, int64_t i) {
    return narrow ? static_cast<T>(static_cast<const In*>(data)[i]) : static_cast<const T*>(data)[i];
  };
  const T value = gemm_result(gemm, sum, gemm.beta != 0 ? read(gemm.c.data, offset) : 0,
                              gemm.bias != nullptr ? read(gemm.bias, bias_index) : 0);
  if (narrow) {
    static_cast<In*>(gemm.c.data)[offset] = static_cast<In>(value);
  } else {
    static_cast<T*>(gemm.c.data)[offset] = value;
  }
}

}  // namespace devmat::cuda
