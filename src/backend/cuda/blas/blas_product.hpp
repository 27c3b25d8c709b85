#pragma once

#include <library_types.h>

#include <optional>

#include "backend/cuda/blas/cublas.hpp"
#include "core/commands/gemm.hpp"

namespace devmat::cuda {

// kPedantic is kFull that no environment variable can lower.
enum class Precision { kFull, kTf32, kPedantic };

// A Gemm as column-major cuBLAS sees it. A row-major C makes it Cᵀ = Bᵀ Aᵀ, so nothing is copied.
struct BlasProduct {
  struct Matrix {
    void* data;
    cudaDataType type;
    cublasOperation_t operation;
    int64_t leading;
    int64_t batch_stride;
  };

  // Alpha or beta, in the type that goes with the compute type.
  union Scalar {
    float single;
    double wide;
  };

  // Nothing if cuBLAS cannot describe the strides, or has no defined result.
  static std::optional<BlasProduct> of(const Gemm& gemm, Precision precision);

  void set_beta(double value) noexcept { beta = scalar(value); }
  cudaDataType scalar_type() const noexcept { return a.type == CUDA_R_64F ? CUDA_R_64F : CUDA_R_32F; }
  Scalar scalar(double value) const noexcept {
    return scalar_type() == CUDA_R_64F ? Scalar{.wide = value} : Scalar{.single = static_cast<float>(value)};
  }

  Matrix a, b, c;
  int64_t batch, m, n, k;
  cublasComputeType_t compute;
  bool swapped;  // the Gemm's columns are rows here
  Scalar alpha{}, beta{};
};

}  // namespace devmat::cuda
