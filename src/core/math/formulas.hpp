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
#undef DEVMAT_X
  static DEVMAT_HOST_DEVICE float pow(float x, float y) { return ::powf(x, y); }
  static DEVMAT_HOST_DEVICE double pow(double x, double y) { return ::pow(x, y); }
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

template <UnaryOp kOp, class Math = LibraryMath, class T>
DEVMAT_HOST_DEVICE T unary_formula(T x) {
  if constexpr (kOp == UnaryOp::kNegate) {
    return static_cast<T>(-wrapping(x));
  } else if constexpr (std::is_unsigned_v<T>) {
    return x;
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

template <class T>
DEVMAT_HOST_DEVICE auto is_nan(T x) {
  return x != x;  // NOLINT(misc-redundant-expression)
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
