#pragma once

#include "core/gemm.hpp"

namespace devmat::cuda {

// A block computes a square tile of C, and each of its threads `per_thread` rows by as many columns.
struct GemmTile {
  int size;
  int per_thread;

  DEVMAT_HOST_DEVICE constexpr int threads() const { return (size / per_thread) * (size / per_thread); }
  DEVMAT_HOST_DEVICE constexpr int64_t across(int64_t extent) const { return (extent + size - 1) / size; }
  DEVMAT_HOST_DEVICE int64_t count(const Gemm& gemm) const { return gemm.batch * across(gemm.m) * across(gemm.n); }
};

// The kernels are gemm_large_<input dtype> and gemm_small_<input dtype>.
inline constexpr GemmTile kLargeGemmTile{128, 8};
inline constexpr GemmTile kSmallGemmTile{32, 4};

}  // namespace devmat::cuda
