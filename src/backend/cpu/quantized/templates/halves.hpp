#pragma once

#include "backend/cpu/quantized/templates/formats.hpp"

// float32 rows times half-type weights, which are widened in registers.
namespace devmat::cpu::quantized {
namespace {

template <class V, class Half>
class HalfTiles {
  using Floats = typename V::Floats;
  static constexpr int kRows = 3;
  static constexpr int kColumns = kStreams;

 public:
  static void multiply(const HalfProduct& p) {
    const int64_t length = p.n / kColumns;  // of a stream, in rows of B
    for (int64_t j = 0; j < length; ++j) all_rows<kColumns>(p, j, length);
    for (int64_t j = length * kColumns; j < p.n; ++j) all_rows<1>(p, j, 0);
  }

  static void widen(const uint16_t* from, int64_t count, float* to) {
    int64_t i = 0;
    for (; i + V::kLanes <= count; i += V::kLanes) store(reinterpret_cast<char*>(to + i), vector_at(from + i));
    for (; i < count; ++i) to[i] = static_cast<float>(bit_cast<Half>(from[i]));
  }

 private:
  static DEVMAT_INLINE Floats vector_at(const uint16_t* halves) {
    const auto bits = load<typename V::Halves>(reinterpret_cast<const char*>(halves));
    return std::is_same_v<Half, Float16> ? V::from_float16(bits) : V::from_bfloat16(bits);
  }

  template <class Vec>
  static DEVMAT_INLINE float add_lanes(Vec v) {
    if constexpr (kLanesOf < Vec >> 2) return add_lanes(half_of<0>(v) + half_of<1>(v));
    return v[0] + v[1];
  }

  template <int kWidth>
  static DEVMAT_INLINE void all_rows(const HalfProduct& p, int64_t j, int64_t apart) {
    int64_t i = 0;
    for (; i + kRows <= p.m; i += kRows) tile<kRows, kWidth>(p, i, j, apart);
    if (p.m - i == 2) tile<2, kWidth>(p, i, j, apart);
    if (p.m - i == 1) tile<1, kWidth>(p, i, j, apart);
  }

  template <int kHeight, int kWidth>
  [[gnu::noinline]] static void tile(const HalfProduct& p, int64_t first_row, int64_t first_column, int64_t apart) {
    constexpr int64_t kLine = kCacheLine / 2;
    const float* const a = p.a + first_row * p.a_stride;
    const uint16_t* const b = p.b + first_column * p.b_stride;
    const int64_t a_stride = p.a_stride;
    const int64_t b_stride = apart * p.b_stride;
    const int64_t k = p.k;
    Floats sums[kHeight][kWidth] = {};
    const auto step = [&](int64_t l) DEVMAT_LAMBDA {
      Floats rows[kHeight];
      DEVMAT_UNROLL
      for (int i = 0; i < kHeight; ++i) rows[i] = load<Floats>(reinterpret_cast<const char*>(a + i * a_stride + l));
      DEVMAT_UNROLL
      for (int j = 0; j < kWidth; ++j) {
        const Floats weights = vector_at(b + j * b_stride + l);
        DEVMAT_UNROLL
        for (int i = 0; i < kHeight; ++i) sums[i][j] = V::multiply_add(rows[i], weights, sums[i][j]);
      }
    };
    int64_t l = 0;
    for (; first_row == 0 && l + kLine <= k; l += kLine) {
      DEVMAT_UNROLL
      for (int j = 0; j < kWidth; ++j) __builtin_prefetch(b + j * b_stride + l + kStreamLead / 2);
      DEVMAT_UNROLL
      for (int64_t within = 0; within < kLine; within += V::kLanes) step(l + within);
    }
    for (; l + V::kLanes <= k; l += V::kLanes) step(l);
    float* const to = p.sums + first_row * p.sums_stride + first_column;
    DEVMAT_UNROLL
    for (int i = 0; i < kHeight; ++i) {
      DEVMAT_UNROLL
      for (int j = 0; j < kWidth; ++j) to[i * p.sums_stride + j * apart] = add_lanes(sums[i][j]);
    }
    for (; l < k; ++l) {
      for (int j = 0; j < kWidth; ++j) {
        const auto weight = static_cast<float>(bit_cast<Half>(b[j * b_stride + l]));
        for (int i = 0; i < kHeight; ++i) to[i * p.sums_stride + j * apart] += a[i * a_stride + l] * weight;
      }
    }
  }
};

}  // namespace
}  // namespace devmat::cpu::quantized
