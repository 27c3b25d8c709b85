#pragma once

#include <math.h>

#include <cstdint>

#include "core/host_device.hpp"

// X(enumerator, ABI suffix, ABI value).
#define DEVMAT_ACTIVATIONS(X) \
  X(kNone, NONE, 0)           \
  X(kRelu, RELU, 1)           \
  X(kGelu, GELU, 2)           \
  X(kGeluTanh, GELU_TANH, 3)  \
  X(kSilu, SILU, 4)

namespace devmat {

enum class Activation : int32_t {
#define DEVMAT_X(id, abi, value) id = value,
  DEVMAT_ACTIVATIONS(DEVMAT_X)
#undef DEVMAT_X
};

// The formulas take float or double. NaN stays NaN.
template <class T>
DEVMAT_HOST_DEVICE T relu(T x) {
  return x < 0 ? T(0) : x;
}

// 2·Φ(x). erfc keeps its relative accuracy for negative x, where 1 + erf would cancel.
template <class T>
DEVMAT_HOST_DEVICE T twice_normal_share(T x) {
  const T z = x * T(-0.70710678118654752);
  if constexpr (sizeof(T) == sizeof(float)) {
    return erfcf(z);
  } else {
    return erfc(z);
  }
}

// x·Φ(x)
template <class T>
DEVMAT_HOST_DEVICE T gelu(T x) {
  const T twice_share = twice_normal_share(x);
  return twice_share == 0 ? T(-0.0) : T(0.5) * x * twice_share;  // -infinity gives 0, not NaN
}

// The tanh form of GELU is x·(1 + tanh(u))/2 = x / (1 + exp(-2u)), with -2u = x·(kGeluTanhLinear + kGeluTanhCubic·x²).
inline constexpr double kGeluTanhLinear = -2 * 0.79788456080286536;  // √(2/π)
inline constexpr double kGeluTanhCubic = kGeluTanhLinear * 0.044715;

// x / (1 + exp(z))
template <class T>
DEVMAT_HOST_DEVICE T gated(T x, T z) {
  T share;
  if constexpr (sizeof(T) == sizeof(float)) {
    share = 1 / (1 + expf(z));
  } else {
    share = 1 / (1 + exp(z));
  }
  return share == 0 ? T(-0.0) : x * share;
}

template <class T>
DEVMAT_HOST_DEVICE T gelu_tanh(T x) {
  return gated(x, x * (T(kGeluTanhLinear) + T(kGeluTanhCubic) * x * x));
}

template <class T>
DEVMAT_HOST_DEVICE T activate(Activation activation, T x) {
  switch (activation) {
    case Activation::kRelu: return relu(x);
    case Activation::kGelu: return gelu(x);
    case Activation::kGeluTanh: return gelu_tanh(x);
    case Activation::kSilu: return gated(x, -x);
    case Activation::kNone: break;
  }
  return x;
}

}  // namespace devmat
