#pragma once

#include <numbers>

#include "backend/cpu/loops/vector/simd.hpp"
#include "core/math/formulas.hpp"

// Sines and remainders. Both take off a whole number of periods, which a fused multiply-add does exactly while that
// number is small. The C library gets the other elements, and all of them on a processor with no such instruction.
namespace devmat::cpu {
namespace {

#if defined(__FMA__) || defined(__aarch64__)
inline constexpr bool kHasFma = true;
#else
inline constexpr bool kHasFma = false;
#endif

DEVMAT_INLINE float fused(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
DEVMAT_INLINE double fused(double a, double b, double c) { return __builtin_fma(a, b, c); }
DEVMAT_INLINE float truncated(float x) { return __builtin_truncf(x); }
DEVMAT_INLINE double truncated(double x) { return __builtin_trunc(x); }

// to[i] = suits(i) ? quick(i) : slow(i). The compiler vectorises a block in which every element suits.
template <class T, class Suits, class Quick, class Slow>
DEVMAT_INLINE void map_guarded(T* to, int64_t count, const Suits& suits, const Quick& quick, const Slow& slow) {
  constexpr int64_t kBlock = 256;
  for (int64_t first = 0; first < count; first += kBlock) {
    const int64_t last = least(count, first + kBlock);
    ElementOf<BitsOf<Vec<T>>> others = kHasFma ? 0 : 1;
    for (int64_t i = first; kHasFma && i < last; ++i) others |= suits(i) ? 0 : 1;
    if (others == 0) {
      for (int64_t i = first; i < last; ++i) to[i] = quick(i);
    } else {
      for (int64_t i = first; i < last; ++i) to[i] = kHasFma && suits(i) ? quick(i) : slow(i);
    }
  }
}

constexpr double inverse_factorial(int n) { return n == 0 ? 1 : inverse_factorial(n - 1) / n; }

// 1/kFirst! - s/(kFirst + 2)! + s²/(kFirst + 4)! - ...
template <int kFirst, int kTerms, class T>
DEVMAT_INLINE T alternating_series(T s) {
  constexpr auto kTerm = static_cast<T>(inverse_factorial(kFirst));
  if constexpr (kTerms == 1) {
    return kTerm;
  } else {
    return fused(-s, alternating_series<kFirst + 2, kTerms - 1>(s), kTerm);
  }
}

// With |x| = n·π/2 + r, it is ±sin r or ±cos r.
template <bool kCosine, class T>
DEVMAT_INLINE T quick_sine(T x) {
  using Bits = ElementOf<BitsOf<Vec<T>>>;
  constexpr bool kSingle = sizeof(T) == 4;
  constexpr int kSignBit = 8 * sizeof(T) - 1;
  constexpr T kRounder = kSingle ? 0x1.8p23 : 0x1.8p52;  // a sum with it has a whole number in its low bits
  constexpr T kHalfPi[] = {std::numbers::pi_v<T> / 2, T(kSingle ? -0x1.777a5cp-25 : 0x1.1a62633145c07p-54),
                           T(kSingle ? -0x1.ee59dap-50 : -0x1.f1976b7ed8fbcp-110)};
  constexpr int kTerms = kSingle ? 4 : 8;
  const T shifted = fused(LibraryMath::fabs(x), 2 * std::numbers::inv_pi_v<T>, kRounder);
  const T n = kRounder - shifted;
  const T r = fused(n, kHalfPi[2], fused(n, kHalfPi[1], fused(n, kHalfPi[0], LibraryMath::fabs(x))));
  const T s = r * r;
  const T sine = fused(-r * s, alternating_series<3, kTerms>(s), r);
  const T cosine = alternating_series<0, kTerms + 1>(s);
  const Bits quadrant = bit_cast<Bits>(shifted) + (kCosine ? 1 : 0);
  const Bits sign = ((quadrant << (kSignBit - 1)) ^ (kCosine ? 0 : bit_cast<Bits>(x))) & (Bits{1} << kSignBit);
  const Bits odd = -(quadrant & 1);
  return bit_cast<T>(((bit_cast<Bits>(cosine) & odd) | (bit_cast<Bits>(sine) & ~odd)) ^ sign);
}

template <UnaryOp kOp, class T>
void sine_loop(T* to, const T* x, int64_t count) {
  constexpr T kLimit = sizeof(T) == 4 ? 0x1p19 : 0x1p30;
  map_guarded(
      to, count, [=](int64_t i) { return !(LibraryMath::fabs(x[i]) > kLimit); },
      [=](int64_t i) { return quick_sine<kOp == UnaryOp::kCos>(x[i]); },
      [=](int64_t i) { return unary_formula<kOp>(x[i]); });
}

template <BinaryOp kOp, class T>
void floored_division_loop(T* to, const T* a, const T* b, int64_t count) {
  constexpr T kLimit = 1 / std::numeric_limits<T>::epsilon();
  const auto suits = [=](int64_t i) {
    const T divisor = LibraryMath::fabs(b[i]);
    return (LibraryMath::fabs(a[i]) < divisor * kLimit) & (divisor < T(INFINITY));
  };
  const auto quick = [=](int64_t i) {
    const T dividend = LibraryMath::fabs(a[i]);
    const T divisor = LibraryMath::fabs(b[i]);
    const T rest = fused(-truncated(dividend / divisor), divisor, dividend);  // negative if the quotient was rounded up
    return floored_division<kOp>(a[i], b[i], LibraryMath::copysign(rest < 0 ? rest + divisor : rest, a[i]));
  };
  map_guarded(to, count, suits, quick, [=](int64_t i) { return binary_formula<kOp>(a[i], b[i]); });
}

// For int32 and int64. A quotient of 32-bit integers is exact enough in float64, which has a vector division.
template <BinaryOp kOp, class T>
void integer_floored_division_loop(T* to, const T* a, const T* b, int64_t count) {
  const auto is_small = [](T x) -> int { return (x > INT32_MIN) & (x == static_cast<int32_t>(x)); };
  const auto suits = [=](int64_t i) { return is_small(a[i]) & is_small(b[i]) & (b[i] != 0); };
  const auto quick = [=](int64_t i) -> T {
    const auto dividend = static_cast<int32_t>(a[i]);
    const auto divisor = static_cast<int32_t>(b[i]);
    const auto quotient = static_cast<int32_t>(LibraryMath::floor(static_cast<double>(dividend) / divisor));
    return kOp == BinaryOp::kRemainder
               ? static_cast<int32_t>(wrapping(dividend) - wrapping(quotient) * wrapping(divisor))
               : quotient;
  };
  map_guarded(to, count, suits, quick, [=](int64_t i) { return binary_formula<kOp>(a[i], b[i]); });
}

}  // namespace
}  // namespace devmat::cpu
