#include <immintrin.h>

#include "backend/cpu/quantized/templates/kernel_set.hpp"

namespace devmat::cpu::quantized {
namespace {

struct Avx512Vnni : Lanes<16> {
  static constexpr int kTileRows = 8;
  static constexpr int kSignedZero = 128;

  static DEVMAT_INLINE Words dot(Words sums, Words w, Words a) {
    return Words(_mm512_dpbusd_epi32(__m512i(sums), __m512i(w), __m512i(a)));
  }
  static DEVMAT_INLINE Words prepare_signed(Words weights) { return weights ^ 0x80808080U; }
  static DEVMAT_INLINE Words dot_signed(Words sums, Words w, Words a) { return dot(sums, w, a); }

  // The forms with a mask, since GCC 12 warns of the others' undefined operand.
  static DEVMAT_INLINE Floats multiply_add(Floats a, Floats b, Floats c) { return _mm512_fmadd_ps(a, b, c); }
  static DEVMAT_INLINE Floats from_float16(Halves bits) { return _mm512_maskz_cvtph_ps(0xFFFF, __m256i(bits)); }
  static DEVMAT_INLINE Floats from_bfloat16(Halves bits) {
    return Floats(Words(_mm512_maskz_cvtepu16_epi32(0xFFFF, __m256i(bits))) << 16);
  }
};

}  // namespace

constinit const KernelSet DEVMAT_ISA::kKernels = kernel_set<Avx512Vnni>();

}  // namespace devmat::cpu::quantized
