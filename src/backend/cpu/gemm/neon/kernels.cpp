#include <arm_neon.h>

#include "backend/cpu/gemm/templates/kernel_set.hpp"

namespace devmat::cpu {
namespace {

// 32 registers of 16 bytes.
template <class T>
struct Neon : Vectors<T, 16> {
  using typename Vectors<T, 16>::Vec;
  using typename Vectors<T, 16>::Halves;

  static constexpr const Tuning& kTuning = kNeonTuning;

  static DEVMAT_INLINE Vec multiply_add(Vec a, Vec b, Vec c) {
    if constexpr (sizeof(T) == 4) {
      return vfmaq_f32(c, a, b);
    } else {
      return vfmaq_f64(c, a, b);
    }
  }

  static DEVMAT_INLINE void add_in_place(Vec& sum, Vec a, Vec b) {
    sum = multiply_add(a, b, sum);
    asm volatile("" : "+w"(sum));
  }

  static DEVMAT_INLINE Vec from_float16(Halves bits) { return vcvt_f32_f16(vreinterpret_f16_u16(bits)); }
  static DEVMAT_INLINE Halves to_float16(Vec v) { return vreinterpret_u16_f16(vcvt_f16_f32(v)); }
};

}  // namespace

const Kernels& DEVMAT_ISA::kernels(DType input) { return kernels_of<Neon>(input); }

}  // namespace devmat::cpu
