#pragma once

#include "core/commands/fused.hpp"

// X(enumerator, name, suffix, value): what ActivationBackward multiplies by. Each says which tensor the forward pass
// kept.
#define DEVMAT_DERIVATIVES(X)                   \
  X(kRelu, relu, RELU, 1)               /* y */ \
  X(kTanh, tanh, TANH, 2)               /* y */ \
  X(kSigmoid, sigmoid, SIGMOID, 3)      /* y */ \
  X(kGelu, gelu, GELU, 4)               /* x */ \
  X(kGeluTanh, gelu_tanh, GELU_TANH, 5) /* x */ \
  X(kDropout, dropout, DROPOUT, 6)      /* uniform noise */

namespace devmat {

DEVMAT_DEFINE_OPS(Derivative, DEVMAT_DERIVATIVES)

// The chain rule through an elementwise layer. Dropout is linear, so this is its forward pass too.
struct ActivationBackward {
  void* output;
  const void* upstream;
  const void* kept;
  int64_t size;
  DType dtype;
  Derivative derivative;
  double probability;  // of Dropout

  template <Derivative kDerivative, class T>
  DEVMAT_HOST_DEVICE void run(int64_t first, int64_t last, int64_t step) const {
    T* to = static_cast<T*>(output);
    const T* from = static_cast<const T*>(upstream);
    const T* at = static_cast<const T*>(kept);
    const auto dropped = static_cast<T>(probability);
    const auto boost = static_cast<T>(probability < 1 ? 1 / (1 - probability) : 0);
    for (int64_t i = first; i < last; i += step) {
      const T g = from[i];
      const T v = at[i];
      if constexpr (kDerivative == Derivative::kRelu) {
        to[i] = v <= 0 ? T(0) : g;
      } else if constexpr (kDerivative == Derivative::kTanh) {
        to[i] = g * (1 - v * v);
      } else if constexpr (kDerivative == Derivative::kSigmoid) {
        to[i] = g * v * (1 - v);
      } else if constexpr (kDerivative == Derivative::kGelu) {
        to[i] = g * gelu_derivative(v);
      } else if constexpr (kDerivative == Derivative::kGeluTanh) {
        to[i] = g * gelu_tanh_derivative(v);
      } else {
        to[i] = g * (v < dropped ? T(0) : boost);
      }
    }
  }

 private:
  // Φ(x) + x·φ(x). Both derivatives are 0 or 1 well before the limit, past which a power of x could overflow.
  template <class T>
  static DEVMAT_HOST_DEVICE T gelu_derivative(T x) {
    x = within(x, T(40));
    return T(0.5) * twice_normal_share(x) + x * T(0.39894228040143268) * LibraryMath::exp(T(-0.5) * x * x);
  }

  template <class T>
  static DEVMAT_HOST_DEVICE T gelu_tanh_derivative(T x) {
    x = within(x, T(40));
    const T share = 1 / (1 + LibraryMath::exp(x * (T(kGeluTanhLinear) + T(kGeluTanhCubic) * x * x)));
    return share - x * share * (1 - share) * (T(kGeluTanhLinear) + T(3 * kGeluTanhCubic) * x * x);
  }

  template <class T>
  static DEVMAT_HOST_DEVICE T within(T x, T limit) {
    return x > limit ? limit : x < -limit ? -limit : x;
  }
};

}  // namespace devmat
