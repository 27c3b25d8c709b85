#pragma once

#include "core/math/activation.hpp"
#include "core/math/elementwise_ops.hpp"

// What each elementwise operation computes, for the CPU's loops and the GPU's kernels alike. T is float, double or an
// integer. The CPU also passes vectors, with a Math of its own.
namespace devmat {

struct LibraryMath {
#define DEVMAT_X(name)                                                   \
  static DEVMAT_HOST_DEVICE float name(float x) { return ::name##f(x); } \
  static DEVMAT_HOST_DEVICE double name(double x) { return ::name(x); }
  DEVMAT_X(fabs)
  DEVMAT_X(sqrt)
  DEVMAT_X(exp)
  DEVMAT_X(log)
  DEVMAT_X(tanh)
  DEVMAT_X(sin)
  DEVMAT_X(cos)
  DEVMAT_X(floor)
  DEVMAT_X(ceil)
  DEVMAT_X(rint)
#undef DEVMAT_X
#define DEVMAT_X(name)                                                               \
  static DEVMAT_HOST_DEVICE float name(float x, float y) { return ::name##f(x, y); } \
  static DEVMAT_HOST_DEVICE double name(double x, double y) { return ::name(x, y); }
  DEVMAT_X(pow)
  DEVMAT_X(fmod)
  DEVMAT_X(copysign)
#undef DEVMAT_X
  template <class T>
  static DEVMAT_HOST_DEVICE T activate(Activation activation, T x) {
    return devmat::activate(activation, x);
  }
};

// An integer as an unsigned one that is not promoted to int, so that its arithmetic wraps around.
template <class T>
DEVMAT_HOST_DEVICE auto wrapping(T x) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>>(
        x);  // NOLINT(bugprone-signed-char-misuse)
  } else {
    return x;
  }
}

template <class T>
DEVMAT_HOST_DEVICE T integer_power(T base, T exponent) {
  if constexpr (std::is_signed_v<T>) {
    if (exponent < 0 && base != 1 && base != -1) return 0;
  }
  auto factor = wrapping(base);
  decltype(factor) power = 1;
  for (auto bits = wrapping(exponent); bits != 0; bits >>= 1, factor *= factor) {
    if ((bits & 1U) != 0) power *= factor;
  }
  return static_cast<T>(power);
}

template <class T>
DEVMAT_HOST_DEVICE auto is_nan(T x) {
  return x != x;  // NOLINT(misc-redundant-expression)
}

// A predicate gives bool, and the others T.
template <UnaryOp kOp, class Math = LibraryMath, class T>
DEVMAT_HOST_DEVICE std::conditional_t<is_predicate(kOp), bool, T> unary_formula(T x) {
  if constexpr (kOp == UnaryOp::kNegate) {
    return static_cast<T>(-wrapping(x));
  } else if constexpr (is_predicate(kOp) && std::is_integral_v<T>) {
    return kOp == UnaryOp::kIsfinite;
  } else if constexpr (kOp == UnaryOp::kIsnan) {
    return is_nan(x);
  } else if constexpr (kOp == UnaryOp::kIsfinite) {
    return Math::fabs(x) < T(INFINITY);
  } else if constexpr (kOp == UnaryOp::kSign) {
    const T unit = x > 0 ? T(1) : x == 0 ? T(0) : T(-1);
    return is_nan(x) ? x : unit;
  } else if constexpr (std::is_unsigned_v<T> || (std::is_integral_v<T> && kOp > UnaryOp::kRelu)) {
    return x;
  } else if constexpr (kOp == UnaryOp::kFloor) {
    return Math::floor(x);
  } else if constexpr (kOp == UnaryOp::kCeil) {
    return Math::ceil(x);
  } else if constexpr (kOp == UnaryOp::kRound) {
    return Math::rint(x);
  } else if constexpr (kOp == UnaryOp::kSin) {
    return Math::sin(x);
  } else if constexpr (kOp == UnaryOp::kCos) {
    return Math::cos(x);
  } else if constexpr (kOp == UnaryOp::kAbs && std::is_integral_v<T>) {
    return x < 0 ? unary_formula<UnaryOp::kNegate>(x) : x;
  } else if constexpr (kOp == UnaryOp::kAbs) {
    return Math::fabs(x);
  } else if constexpr (kOp == UnaryOp::kRelu) {
    return relu(x);
  } else if constexpr (kOp == UnaryOp::kSqrt) {
    return Math::sqrt(x);
  } else if constexpr (kOp == UnaryOp::kExp) {
    return Math::exp(x);
  } else if constexpr (kOp == UnaryOp::kLog) {
    return Math::log(x);
  } else if constexpr (kOp == UnaryOp::kTanh) {
    return Math::tanh(x);
  } else if constexpr (kOp == UnaryOp::kSigmoid) {
    return 1 / (1 + Math::exp(-x));
  } else if constexpr (kOp == UnaryOp::kSilu) {
    return Math::activate(Activation::kSilu, x);
  } else if constexpr (kOp == UnaryOp::kGelu) {
    return Math::activate(Activation::kGelu, x);
  } else {
    static_assert(kOp == UnaryOp::kGeluTanh);
    return Math::activate(Activation::kGeluTanh, x);
  }
}

// Python's // or %, from C's remainder `rest`, which has the sign of `a`. The roundings and the zeros are NumPy's.
template <BinaryOp kOp, class T>
DEVMAT_HOST_DEVICE T floored_division(T a, T b, T rest) {
  const bool overshot = (rest != 0) & ((rest < 0) != (b < 0));
  if constexpr (kOp == BinaryOp::kRemainder) {
    return LibraryMath::copysign(overshot ? rest + b : rest, b);
  } else {
    const T quotient = (a - rest) / b - (overshot ? T(1) : T(0));
    const T below = LibraryMath::floor(quotient);
    const T whole = quotient - below > T(0.5) ? below + 1 : below;
    return b == 0 ? a / b : LibraryMath::copysign(whole, a / b);
  }
}

template <BinaryOp kOp, class T>
DEVMAT_HOST_DEVICE T integer_floored_division(T a, T b) {
  constexpr bool kRemainder = kOp == BinaryOp::kRemainder;
  if (b == 0) return 0;
  if constexpr (std::is_signed_v<T>) {
    if (b == -1) return kRemainder ? 0 : static_cast<T>(-wrapping(a));  // the least integer would trap
    const auto rest = a % b;
    const bool overshot = (rest != 0) & ((rest ^ b) < 0);
    return static_cast<T>(kRemainder ? rest + (overshot ? b : 0) : a / b - (overshot ? 1 : 0));
  } else {
    return static_cast<T>(kRemainder ? a % b : a / b);
  }
}

// A comparison gives bool, and the others T.
template <BinaryOp kOp, class T>
DEVMAT_HOST_DEVICE auto binary_formula(T a, T b) {
  if constexpr (kOp == BinaryOp::kAdd) {
    return static_cast<T>(wrapping(a) + wrapping(b));
  } else if constexpr (kOp == BinaryOp::kSubtract) {
    return static_cast<T>(wrapping(a) - wrapping(b));
  } else if constexpr (kOp == BinaryOp::kMultiply) {
    return static_cast<T>(wrapping(a) * wrapping(b));
  } else if constexpr (kOp == BinaryOp::kDivide) {
    return a / b;
  } else if constexpr (kOp == BinaryOp::kPower && std::is_integral_v<T>) {
    return integer_power(a, b);
  } else if constexpr (kOp == BinaryOp::kPower) {
    return LibraryMath::pow(a, b);
  } else if constexpr (is_floor_division(kOp) && std::is_integral_v<T>) {
    return integer_floored_division<kOp>(a, b);
  } else if constexpr (is_floor_division(kOp)) {
    return floored_division<kOp>(a, b, LibraryMath::fmod(a, b));
  } else if constexpr (kOp == BinaryOp::kMinimum) {
    const T lesser = a < b ? a : b;
    return T(is_nan(a) ? a : lesser);
  } else if constexpr (kOp == BinaryOp::kMaximum) {
    const T greater = a > b ? a : b;
    return T(is_nan(a) ? a : greater);
  } else if constexpr (kOp == BinaryOp::kEqual) {
    return a == b;
  } else if constexpr (kOp == BinaryOp::kNotEqual) {
    return a != b;
  } else if constexpr (kOp == BinaryOp::kLess) {
    return a < b;
  } else if constexpr (kOp == BinaryOp::kLessEqual) {
    return a <= b;
  } else if constexpr (kOp == BinaryOp::kGreater) {
    return a > b;
  } else {
    static_assert(kOp == BinaryOp::kGreaterEqual);
    return a >= b;
  }
}

// Whether a command may ask for the operation on T.
template <class T>
DEVMAT_HOST_DEVICE constexpr bool is_defined(UnaryOp op) {
  return kIsFloat<T> || takes_integers(op);
}

template <class T>
DEVMAT_HOST_DEVICE constexpr bool is_defined(BinaryOp op) {
  return kIsFloat<T> || op != BinaryOp::kDivide;
}

}  // namespace devmat
