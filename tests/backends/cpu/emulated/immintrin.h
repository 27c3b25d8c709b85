#pragma once

// Stands in for the compiler's header, so that the AVX-512 kernels' own sources compile for any processor. Each
// function does, a lane at a time, what Intel's intrinsics guide says. Masked-out lanes never touch memory.

#include <cstdint>

#include "core/math/half.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier,modernize-use-using)
typedef float __m512 __attribute__((vector_size(64)));
typedef double __m512d __attribute__((vector_size(64)));
typedef uint32_t __m512i __attribute__((vector_size(64)));
typedef uint16_t __m512bh __attribute__((vector_size(64)));
typedef uint16_t __m256i __attribute__((vector_size(32)));
typedef uint16_t __mmask16;
typedef uint8_t __mmask8;
#define _MM_FROUND_TO_NEAREST_INT 0

#define DEVMAT_EMULATED(Result, lanes, value)        \
  Result result = {};                                \
  for (int i = 0; i < lanes; ++i) result[i] = value; \
  return result

#define DEVMAT_EMULATED_ARITHMETIC(suffix, T, Vec, Mask, lanes)                                \
  static inline Vec _mm512_fmadd_##suffix(Vec a, Vec b, Vec c) { return a * b + c; }           \
  static inline Vec _mm512_maskz_loadu_##suffix(Mask mask, const void* from) {                 \
    DEVMAT_EMULATED(Vec, lanes, (mask >> i & 1) != 0 ? static_cast<const T*>(from)[i] : T(0)); \
  }                                                                                            \
  static inline void _mm512_mask_storeu_##suffix(void* to, Mask mask, Vec v) {                 \
    for (int i = 0; i < lanes; ++i) {                                                          \
      if ((mask >> i & 1) != 0) static_cast<T*>(to)[i] = v[i];                                 \
    }                                                                                          \
  }
DEVMAT_EMULATED_ARITHMETIC(ps, float, __m512, __mmask16, 16)
DEVMAT_EMULATED_ARITHMETIC(pd, double, __m512d, __mmask8, 8)

static inline __m512i _mm512_maskz_cvtepu16_epi32(__mmask16 mask, __m256i v) {
  DEVMAT_EMULATED(__m512i, 16, (mask >> i & 1) != 0 ? v[i] : 0U);
}

static inline __m512 _mm512_maskz_cvtph_ps(__mmask16 mask, __m256i v) {
  DEVMAT_EMULATED(__m512, 16, (mask >> i & 1) != 0 ? float(devmat::bit_cast<devmat::Float16>(uint16_t{v[i]})) : 0.0F);
}

static inline __m256i _mm512_maskz_cvtps_ph(__mmask16 mask, __m512 v, int /*rounding*/) {
  DEVMAT_EMULATED(__m256i, 16, (mask >> i & 1) != 0 ? devmat::Float16(v[i]).bits : uint16_t{0});
}

static inline __m512i _mm512_dpbusd_epi32(__m512i sum, __m512i a, __m512i b) {
  for (int i = 0; i < 16; ++i) {
    for (int shift = 0; shift < 32; shift += 8) sum[i] += uint8_t(a[i] >> shift) * int8_t(b[i] >> shift);
  }
  return sum;
}

// Subnormal inputs count as zero.
static inline float emulated_bfloat16(uint16_t bits) {
  return devmat::bit_cast<float>(((bits & 0x7F80U) != 0 ? bits : bits & 0x8000U) << 16);
}

static inline __m512 _mm512_dpbf16_ps(__m512 sum, __m512bh a, __m512bh b) {
  DEVMAT_EMULATED(__m512, 16,
                  sum[i] + emulated_bfloat16(a[2 * i + 1]) * emulated_bfloat16(b[2 * i + 1]) +
                      emulated_bfloat16(a[2 * i]) * emulated_bfloat16(b[2 * i]));
}
// NOLINTEND(bugprone-reserved-identifier,modernize-use-using)
