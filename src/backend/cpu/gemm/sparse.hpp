#pragma once

#include "backend/cpu/gemm/kernels.hpp"

// Products that skip the zeros of A, of which a ReLU leaves many in activations and gradients. Only float32 on AVX2 has
// this path: with wider vectors, listing the other elements would cost about as much as it saves.
namespace devmat::cpu {

namespace sparse {

inline constexpr int kLanes = 8;
inline constexpr int kPanelVectors = 8;
inline constexpr int64_t kPanelColumns = int64_t{kLanes} * kPanelVectors;
inline constexpr int64_t kPanelRowBytes = kPanelColumns * sizeof(float);
inline constexpr int64_t kDepth = 96;  // so that a panel of B fills three quarters of a 32 KiB cache
inline constexpr int64_t kListRows = 64;

// The elements of a block of A that are not 0, row after row. Listing writes up to a vector past the last.
struct alignas(64) List {
  uint8_t counts[kListRows];
  float values[kListRows * kDepth + kLanes];
  uint8_t columns[kListRows * kDepth + kLanes];
};

// A list's rows, times one panel of B.
struct Pass {
  const List& list;
  int64_t rows;
  const char* panel;  // this and the sums are aligned to a vector, with rows kPanelRowBytes apart
  char* sums;
  int32_t vectors;  // in a row
  bool fresh;       // the sums start from 0
};

}  // namespace sparse

namespace avx2 {
// The block's rows are contiguous.
void make_list(const Strided& block, int64_t rows, int64_t depth, sparse::List& list);
void multiply_list(const sparse::Pass& pass);
// Whether some element of the panel is infinite or NaN.
bool has_non_finite(const char* panel, int64_t depth, int32_t vectors);
}  // namespace avx2

}  // namespace devmat::cpu
