#pragma once

#include "backend/cpu/gemm/templates/activations.hpp"
#include "backend/cpu/loops/vector/simd.hpp"

namespace devmat::cpu {
namespace {

// The Math of core/math/formulas.hpp for vectors, where the C library would take one element at a time.
template <class T>
struct VectorMath : VectorExp<Vec<T>> {
  using V = Vec<T>;
  using Bits = BitsOf<V>;
  using F = Format<T>;
  using Exp = VectorExp<V>;
  using Exp::exp_in_range, Exp::exp_near_zero, Exp::exp_tail, Exp::kLn2, Exp::kWhole, Exp::power_of_two, Exp::split;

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
    const V normal = exp_in_range(x);
    return x < (2 - F::kBias) * kLn2 ? V{} : normal;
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
};

}  // namespace
}  // namespace devmat::cpu
