#include "backend/cpu/gemm/sparse.hpp"

#include <immintrin.h>

namespace devmat::cpu {
namespace {

using namespace sparse;

// For each mask of 8 lanes, the numbers of those that are set, one in each byte from the lowest.
struct SetLanes {
  uint64_t of[256] = {};

  consteval SetLanes() {
    for (unsigned mask = 0; mask < 256; ++mask) {
      for (unsigned lane = kLanes; lane-- > 0;) {
        if ((mask >> lane & 1U) != 0) of[mask] = of[mask] << 8 | lane;
      }
    }
  }
};
constexpr SetLanes kSetLanes;

template <int kVectors>
void multiply(const Pass& pass) {
  if constexpr (kVectors > 1) {
    if (pass.vectors < kVectors) return multiply<kVectors - 1>(pass);
  }
  const auto [list, rows, panel, first_sums, vectors, fresh] = pass;  // copies, which no store can alias
  for (int64_t row = 0, term = 0; row < rows; ++row) {
    auto* sums = reinterpret_cast<__m256*>(first_sums + row * kPanelRowBytes);
    __m256 tile[kVectors];
#pragma GCC unroll 8
    for (int v = 0; v < kVectors; ++v) tile[v] = fresh ? _mm256_setzero_ps() : sums[v];
    for (const int64_t end = term + list.counts[row]; term != end; ++term) {
      const __m256 a = _mm256_set1_ps(list.values[term]);
      const auto* b = reinterpret_cast<const __m256*>(panel + list.columns[term] * kPanelRowBytes);
      __asm__("" : "+r"(b));  // an address with an index would cost each multiply-add a second operation on Intel
#pragma GCC unroll 8
      for (int v = 0; v < kVectors; ++v) tile[v] = _mm256_fmadd_ps(a, b[v], tile[v]);
    }
#pragma GCC unroll 8
    for (int v = 0; v < kVectors; ++v) sums[v] = tile[v];
  }
}

}  // namespace

void avx2::make_list(const Strided& block, int64_t rows, int64_t depth, List& list) {
  int64_t count = 0;
  for (int64_t row = 0; row < rows; ++row) {
    const auto* values = reinterpret_cast<const float*>(block.at(row, 0));
    const int64_t before = count;
    int64_t l = 0;
    for (; l + kLanes <= depth; l += kLanes) {
      const __m256 v = _mm256_loadu_ps(values + l);
      const int mask = _mm256_movemask_ps(_mm256_cmp_ps(v, _mm256_setzero_ps(), _CMP_NEQ_UQ));
      const __m256i lanes = _mm256_cvtepu8_epi32(_mm_loadu_si64(&kSetLanes.of[mask]));
      const uint64_t columns = kSetLanes.of[mask] + l * 0x0101010101010101U;
      _mm256_storeu_ps(list.values + count, _mm256_permutevar8x32_ps(v, lanes));
      __builtin_memcpy(list.columns + count, &columns, sizeof(columns));
      count += __builtin_popcount(mask);
    }
    for (; l < depth; ++l) {
      list.values[count] = values[l];
      list.columns[count] = static_cast<uint8_t>(l);
      count += values[l] != 0 ? 1 : 0;
    }
    list.counts[row] = static_cast<uint8_t>(count - before);
  }
}

void avx2::multiply_list(const Pass& pass) { multiply<kPanelVectors>(pass); }

bool avx2::has_non_finite(const char* panel, int64_t depth, int32_t vectors) {
  __m256 bits = _mm256_setzero_ps();  // x - x is +0 for a finite x, and NaN for any other
  for (int64_t l = 0; l < depth; ++l) {
    const auto* row = reinterpret_cast<const __m256*>(panel + l * kPanelRowBytes);
    for (int32_t v = 0; v < vectors; ++v) bits = _mm256_or_ps(bits, _mm256_sub_ps(row[v], row[v]));
  }
  return _mm256_movemask_ps(_mm256_cmp_ps(bits, bits, _CMP_UNORD_Q)) != 0;
}

}  // namespace devmat::cpu
