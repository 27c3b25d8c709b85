#include <immintrin.h>

#include "backend/cpu/quantized/templates/kernel_set.hpp"

namespace devmat::cpu::quantized {
namespace {

struct Avx2 : Lanes<8> {
  static constexpr int kTileRows = 4;
  static constexpr bool kShortSums = true;
  static constexpr bool kWinograd = true;

  // Left alone, compilers form all of a group's products before any sum, and spill them.
  static DEVMAT_INLINE Words settled(Words sums) {
    asm volatile("" : "+x"(sums));
    return sums;
  }

  static DEVMAT_INLINE Words dot_bytes(Words w, Words a) { return Words(_mm256_maddubs_epi16(__m256i(w), __m256i(a))); }
  static DEVMAT_INLINE Words dot_shorts(Words a, Words b) { return Words(_mm256_madd_epi16(__m256i(a), __m256i(b))); }
  static DEVMAT_INLINE Words add_shorts(Words a, Words b) { return Words(UShorts(a) + UShorts(b)); }

  static DEVMAT_INLINE Words dot(Words sums, Words w, Words a) { return settled(add_shorts(sums, dot_bytes(w, a))); }
  static DEVMAT_INLINE Words widen(Words sums) { return dot_shorts(sums, 0x00010001U + Words{}); }

  // The sign moves to the activation, which is never -128.
  static DEVMAT_INLINE Words dot_signed(Words sums, Words w, Words a) {
    const auto magnitudes = Words(_mm256_abs_epi8(__m256i(w)));
    return settled(sums + widen(dot_bytes(magnitudes, Words(_mm256_sign_epi8(__m256i(a), __m256i(w))))));
  }

  static DEVMAT_INLINE Words winograd(Words sums, Words w0, Words a1, Words w1, Words a0) {
    return settled(sums + dot_shorts(add_shorts(w0, a1), add_shorts(w1, a0)));
  }

  static DEVMAT_INLINE Floats multiply_add(Floats a, Floats b, Floats c) { return _mm256_fmadd_ps(a, b, c); }
  static DEVMAT_INLINE Floats from_float16(Halves bits) { return _mm256_cvtph_ps(__m128i(bits)); }
  static DEVMAT_INLINE Floats from_bfloat16(Halves bits) {
    return Floats(Words(_mm256_cvtepu16_epi32(__m128i(bits))) << 16);
  }
};

}  // namespace

constinit const KernelSet DEVMAT_ISA::kKernels = kernel_set<Avx2>();

}  // namespace devmat::cpu::quantized
