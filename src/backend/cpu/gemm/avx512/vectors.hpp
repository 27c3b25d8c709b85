#pragma once

#include <immintrin.h>

#include "backend/cpu/gemm/templates/x86.hpp"

namespace devmat::cpu {
namespace {

// 32 registers of 64 bytes.
template <class T>
struct Avx512 : Vectors<T, 64> {
  using typename Vectors<T, 64>::Vec;
  using typename Vectors<T, 64>::Words;
  using typename Vectors<T, 64>::Halves;

  static constexpr const Tuning& kTuning = kAvx512Tuning;

  static constexpr bool kHasMasks = true;

  static DEVMAT_INLINE Vec multiply_add(Vec a, Vec b, Vec c) {
    if constexpr (sizeof(T) == 4) {
      return _mm512_fmadd_ps(a, b, c);
    } else {
      return _mm512_fmadd_pd(a, b, c);
    }
  }

#ifdef __AVX512F__  // emulated vectors are not registers
  static DEVMAT_INLINE void add_in_place(Vec& sum, Vec a, Vec b) { fused_add_in_place(sum, a, b); }
  static DEVMAT_INLINE void hold(Vec& v) { asm("" : "+v"(v)); }
#endif

  // Here `count` may also be a whole vector.
  using Part = std::conditional_t<sizeof(T) == 4, __mmask16, __mmask8>;
  static DEVMAT_INLINE Part part(int64_t count) { return static_cast<Part>((1U << count) - 1); }

  static DEVMAT_INLINE Vec load_part(const char* from, Part mask) {
    if constexpr (sizeof(T) == 4) {
      return _mm512_maskz_loadu_ps(mask, from);
    } else {
      return _mm512_maskz_loadu_pd(mask, from);
    }
  }

  static DEVMAT_INLINE void store_part(char* to, Vec v, Part mask) {
    if constexpr (sizeof(T) == 4) {
      _mm512_mask_storeu_ps(to, mask, v);
    } else {
      _mm512_mask_storeu_pd(to, mask, v);
    }
  }

  // The masked forms, because GCC 12 takes the plain ones for reads of an uninitialised value.
  static constexpr __mmask16 kAll = 0xFFFF;
  static DEVMAT_INLINE Words extend(Halves bits) { return Words(_mm512_maskz_cvtepu16_epi32(kAll, __m256i(bits))); }
  static DEVMAT_INLINE Vec from_float16(Halves bits) { return _mm512_maskz_cvtph_ps(kAll, __m256i(bits)); }
  static DEVMAT_INLINE Halves to_float16(Vec v) {
    return Halves(_mm512_maskz_cvtps_ph(kAll, v, _MM_FROUND_TO_NEAREST_INT));
  }
};

}  // namespace
}  // namespace devmat::cpu
