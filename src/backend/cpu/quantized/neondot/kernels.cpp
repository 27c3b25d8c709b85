#include <arm_neon.h>

#include "backend/cpu/quantized/templates/kernel_set.hpp"

namespace devmat::cpu::quantized {
namespace {

struct NeonDot : Lanes<4> {
  static constexpr int kTileRows = 4;

  static DEVMAT_INLINE Words dot(Words sums, Words w, Words a) {
    return Words(vdotq_s32(int32x4_t(sums), int8x16_t(w), int8x16_t(a)));
  }
  static DEVMAT_INLINE Words dot_signed(Words sums, Words w, Words a) { return dot(sums, w, a); }

  static DEVMAT_INLINE Floats multiply_add(Floats a, Floats b, Floats c) { return vfmaq_f32(c, a, b); }
  static DEVMAT_INLINE Floats from_float16(Halves bits) { return vcvt_f32_f16(float16x4_t(bits)); }
};

}  // namespace

constinit const KernelSet DEVMAT_ISA::kKernels = kernel_set<NeonDot>();

}  // namespace devmat::cpu::quantized
