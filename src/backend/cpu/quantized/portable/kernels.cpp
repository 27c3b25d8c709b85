#include "backend/cpu/quantized/templates/kernel_set.hpp"

namespace devmat::cpu::quantized {
namespace {

// Every processor with vectors multiplies 16-bit lanes.
struct Portable : Lanes<4> {
  static constexpr int kTileRows = 2;
  static constexpr bool kShortSums = true;
  static constexpr bool kUnrollsParts = false;

  static DEVMAT_INLINE Words dot(Words sums, Words w, Words a) {
    return Words(UShorts(sums) + (UShorts(w) & 255) * UShorts(even_bytes(a)) +
                 (UShorts(w) >> 8) * UShorts(odd_bytes(a)));
  }
  static DEVMAT_INLINE Words widen(Words sums) { return Words((Ints(sums << 16) >> 16) + (Ints(sums) >> 16)); }
  static DEVMAT_INLINE Words dot_signed(Words sums, Words w, Words a) {
    return sums + widen(Words(even_bytes(w) * even_bytes(a) + odd_bytes(w) * odd_bytes(a)));  // at most 2 · 128 · 127
  }

  static DEVMAT_INLINE Floats from_float16(Halves bits) {
    const auto words = __builtin_convertvector(bits, Words);
    const Words magnitude = (words & 0x7FFFU) << 13;
    const Words special = Words(Ints(magnitude) >= 0x0F800000) & 0x7F800000U;
    return Floats(Words(Floats(magnitude) * 0x1p112F) | special | (words & 0x8000U) << 16);
  }
};

}  // namespace

constinit const KernelSet DEVMAT_ISA::kKernels = kernel_set<Portable>();

}  // namespace devmat::cpu::quantized
