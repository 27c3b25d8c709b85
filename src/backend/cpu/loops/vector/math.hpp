#pragma once

#include "backend/cpu/gemm/templates/activations.hpp"
#include "backend/cpu/loops/vector/simd.hpp"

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

// The Math of core/math/formulas.hpp for vectors, where the C library would take one element at a time.
template <class T>
struct VectorMath {
  using V = Vec<T>;
  using Bits = BitsOf<V>;
  using F = Format<T>;

  static constexpr T kLn2 = T(0.69314718055994531);
  static constexpr T kWhole = T(uint64_t{1} << F::kFractionBits);  // from here on, a step is 1
  static constexpr T kInfinity = std::numeric_limits<T>::infinity();

  static DEVMAT_INLINE V exp(V x) {
    x = at_most(at_least(x, -(F::kBias + F::kFractionBits + 1) * kLn2), (F::kBias + 2) * kLn2);
    // In two factors, so that the result can overflow or be subnormal.
    const auto [exponent, r] = split(x, 2 * F::kBias);
    const Bits half = exponent >> 1;
    return exp_near_zero(r) * power_of_two(half) * power_of_two(exponent - half);
  }

  // For x <= 0. A result that would be subnormal is 0, which is faster too.
  static DEVMAT_INLINE V exp_of_nonpositive(V x) {
    const auto [exponent, r] = split(x, F::kBias);
    return x < (2 - F::kBias) * kLn2 ? V{} : exp_near_zero(r) * power_of_two(exponent);
  }

  // t/(t + 2) with t = e^(2|x|) - 1, which is summed without cancellation.
  static DEVMAT_INLINE V tanh(V x) {
    const Bits sign = Bits(x) & Bits(splat(T(-0.0)));
    const auto [exponent, r] = split(at_most(2 * V(Bits(x) ^ sign), 40), F::kBias);
    const V scale = power_of_two(exponent);
    const V t = scale * (r + r * r * exp_tail(r)) + (scale - 1);
    return V(Bits(t / (t + 2)) | sign);
  }

  // With x = 2^n·(1 + f) and s = f/(2 + f), log(1 + f) = 2·atanh(s) = f - s·(f - 2s²/3 - 2s⁴/5 - ...).
  static DEVMAT_INLINE V log(V x) {
    constexpr T kLeastNormal = std::numeric_limits<T>::min();
    constexpr T kNan = std::numeric_limits<T>::quiet_NaN();
    const auto subnormal = x < kLeastNormal;
    const Bits bits = Bits(subnormal ? x * kWhole : x);
    const Bits one = Bits(splat(T(1)));
    const Bits exponent = (bits + one - Bits(splat(T(0.70710678118654752)))) >> F::kFractionBits;
    const V f = V(bits + one - (exponent << F::kFractionBits)) - 1;
    const V n = V(exponent | Bits(splat(kWhole))) -
                (subnormal ? splat(kWhole + F::kBias + F::kFractionBits) : splat(kWhole + F::kBias));
    const V s = f / (2 + f);
    V series = {};
    DEVMAT_UNROLL
    for (int k = F::kLogTerms; k > 0; --k) series = (series + T(2) / T(2 * k + 1)) * (s * s);
    const V result = n * F::kLn2High + (f - (s * (f - series) - n * F::kLn2Low));
    return x > 0 ? (x < kInfinity ? result : x) : (x == 0 ? splat(-kInfinity) : splat(kNan));
  }

  static DEVMAT_INLINE V activate(Activation activation, V x) {
    return activate_vector<Vectors<T, kVectorBytes>>(activation, x);
  }

 private:
  // NaN passes through these. GCC would compare and blend.
  static DEVMAT_INLINE V at_least(V x, T limit) {
#if defined(__AVX2__)
    if constexpr (sizeof(V) == 32 && sizeof(T) == 4) return _mm256_max_ps(splat(limit), x);
    if constexpr (sizeof(V) == 32 && sizeof(T) == 8) return _mm256_max_pd(splat(limit), x);
#endif
    return x < limit ? splat(limit) : x;
  }
  static DEVMAT_INLINE V at_most(V x, T limit) {
#if defined(__AVX2__)
    if constexpr (sizeof(V) == 32 && sizeof(T) == 4) return _mm256_min_ps(splat(limit), x);
    if constexpr (sizeof(V) == 32 && sizeof(T) == 8) return _mm256_min_pd(splat(limit), x);
#endif
    return x > limit ? splat(limit) : x;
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
    V sum = kCount % 2 == 1 ? splat(F::kExp[kCount - 1]) : r * F::kExp[kCount - 1] + F::kExp[kCount - 2];
    DEVMAT_UNROLL
    for (int i = (kCount - 1) / 2 * 2 - 2; i >= 0; i -= 2) sum = sum * (r * r) + (r * F::kExp[i + 1] + F::kExp[i]);
    return sum;
  }

  static DEVMAT_INLINE V exp_near_zero(V r) { return exp_tail(r) * (r * r) + r + 1; }
};

}  // namespace
}  // namespace devmat::cpu
