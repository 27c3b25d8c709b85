#include <immintrin.h>

#include "backend/cpu/gemm/templates/kernel_set.hpp"
#include "backend/cpu/gemm/templates/x86.hpp"

namespace devmat::cpu {
namespace {

// 16 registers of 32 bytes.
template <class T>
struct Avx2 : Vectors<T, 32> {
  using typename Vectors<T, 32>::Vec;
  using typename Vectors<T, 32>::Words;
  using typename Vectors<T, 32>::Halves;

  static constexpr const Tuning& kTuning = kAvx2Tuning;

  static DEVMAT_INLINE Vec multiply_add(Vec a, Vec b, Vec c) {
    if constexpr (sizeof(T) == 4) {
      return _mm256_fmadd_ps(a, b, c);
    } else {
      return _mm256_fmadd_pd(a, b, c);
    }
  }

  static DEVMAT_INLINE void add_in_place(Vec& sum, Vec a, Vec b) { fused_add_in_place(sum, a, b); }
  static DEVMAT_INLINE void hold(Vec& v) { asm("" : "+v"(v)); }

  static DEVMAT_INLINE Words extend(Halves bits) { return Words(_mm256_cvtepu16_epi32(__m128i(bits))); }
  static DEVMAT_INLINE Vec from_float16(Halves bits) { return _mm256_cvtph_ps(__m128i(bits)); }
  static DEVMAT_INLINE Halves to_float16(Vec v) { return Halves(_mm256_cvtps_ph(v, _MM_FROUND_TO_NEAREST_INT)); }
};

}  // namespace

const Kernels& DEVMAT_ISA::kernels(DType input) { return kernels_of<Avx2>(input); }

}  // namespace devmat::cpu
