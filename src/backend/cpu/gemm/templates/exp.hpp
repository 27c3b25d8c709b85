#pragma once

#include "backend/cpu/gemm/templates/vectors.hpp"

namespace devmat::cpu {
namespace {

// kExp interpolates (e^r - 1 - r)/r² at the Chebyshev nodes of |r| <= ln(2)/2, from the constant term up. kLn2High has
// few enough bits that its product with an exponent is exact.
template <class T>
struct Format;

template <>
struct Format<float> {
  static constexpr int kFractionBits = 23;
  static constexpr int kBias = 127;
  static constexpr float kLn2High = 0x1.63p-1F;
  static constexpr float kLn2Low = -2.12194440e-4F;
  static constexpr float kExp[] = {0.5F, 0.166665770F, 0.0416665546F, 0.00836317763F, 0.00139261818F};
  static constexpr int kLogTerms = 4;
};

template <>
struct Format<double> {
  static constexpr int kFractionBits = 52;
  static constexpr int kBias = 1023;
  static constexpr double kLn2High = 0x1.62e42feep-1;
  static constexpr double kLn2Low = 1.9082149292705877e-10;
  static constexpr double kExp[] = {0.5000000000000001,     0.16666666666666669,    0.041666666666624136,
                                    0.008333333333330063,   0.001388888891720967,   0.00019841269863050506,
                                    2.4801521302241082e-05, 2.7557268464831627e-06, 2.7620085455018414e-07,
                                    2.510038319586702e-08};
  static constexpr int kLogTerms = 10;
};

// The exponential of a vector V, for both the GEMM's epilogues and the elementwise loops.
template <class V>
struct VectorExp {
  using T = std::remove_cvref_t<decltype(V{}[0])>;
  using Bits = Vector<std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>, kLanesOf<V>>;
  using F = Format<T>;

  static constexpr T kLn2 = T(0.69314718055994531);
  static constexpr T kWhole = T(uint64_t{1} << F::kFractionBits);  // from here on, a step is 1

  // For an x whose result is a normal number: |x| <= 87 in float.
  static DEVMAT_INLINE V exp_in_range(V x) {
    const auto [exponent, r] = split(x, F::kBias);
    return exp_near_zero(r) * power_of_two(exponent);
  }

  // x = n·ln(2) + r. The low bits of `exponent` hold n + bias.
  struct Split {
    Bits exponent;
    V r;
  };
  static DEVMAT_INLINE Split split(V x, int bias) {
    const T rounder = T(1.5) * kWhole + T(bias);
    const V shifted = x * (1 / kLn2) + rounder;
    const V n = shifted - rounder;
    return {Bits(shifted), x - n * F::kLn2High - n * F::kLn2Low};
  }

  static DEVMAT_INLINE V power_of_two(Bits biased) { return V(biased << F::kFractionBits); }

  // In pairs of terms, which halves the chain of dependent instructions.
  static DEVMAT_INLINE V exp_tail(V r) {
    constexpr int kCount = sizeof(F::kExp) / sizeof(T);
    V sum = kCount % 2 == 1 ? F::kExp[kCount - 1] - V{} : r * F::kExp[kCount - 1] + F::kExp[kCount - 2];
    DEVMAT_UNROLL
    for (int i = (kCount - 1) / 2 * 2 - 2; i >= 0; i -= 2) sum = sum * (r * r) + (r * F::kExp[i + 1] + F::kExp[i]);
    return sum;
  }

  static DEVMAT_INLINE V exp_near_zero(V r) { return exp_tail(r) * (r * r) + r + 1; }
};

}  // namespace
}  // namespace devmat::cpu
