#pragma once

#include "backend/cuda/kernels/operations.hpp"
#include "core/commands/gemm.hpp"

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

// With several parts, each takes `span` of K, and its C is `part_stride` after the one before.
struct GemmLaunch {
  Gemm gemm;
  int64_t parts;
  int64_t span;
  int64_t part_stride;
};

// A product with this few rows is bound by reading B, and goes to gemv_<input dtype>.
inline constexpr int kMostGemvRows = 4;
DEVMAT_HOST_DEVICE constexpr int gemv_batch(int item_size) { return item_size == 8 ? 8 : 16; }

// A team has one column of one of the Bs.
struct GemvLaunch {
  Gemm gemm;
  Teams teams;
  int64_t part_stride;
  bool bias_by_row;
};

// `loop` has C, the first of the sums' parts, and the bias.
struct EpilogueLaunch {
  Gemm gemm;
  Loop<3> loop;
  int64_t parts;
  int64_t part_stride;
  int32_t lanes;  // threads that share the parts of a group: 1 or 32
};

}  // namespace devmat::cuda
