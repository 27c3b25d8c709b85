#pragma once

#include "core/formulas.hpp"

// X(enumerator, name, suffix, value): what a Chain multiplies by. Each says which tensor the forward pass kept.
#define DEVMAT_SLOPES(X)                        \
  X(kRelu, relu, RELU, 1)               /* y */ \
  X(kTanh, tanh, TANH, 2)               /* y */ \
  X(kSigmoid, sigmoid, SIGMOID, 3)      /* y */ \
  X(kGelu, gelu, GELU, 4)               /* x */ \
  X(kGeluTanh, gelu_tanh, GELU_TANH, 5) /* x */ \
  X(kDropout, dropout, DROPOUT, 6)      /* uniform noise */

// The fused commands of layers, with the formulas that both back ends run. Operands are contiguous and not empty, and
// no output overlaps an input. Only LayerNorm's forward pass takes half types.
//
// A formula for a row takes a Team, which shares out the row's elements: team.each(n, f) calls f(i) for this member's,
// and team.sum(n, f) and team.max(n, f) give every member the result over all. team.leads() is true for one member.
namespace devmat {

DEVMAT_DEFINE_OPS(Slope, DEVMAT_SLOPES)

// Calls f(T{}) for float32 or float64.
template <class F>
DEVMAT_HOST_DEVICE void visit_training_dtype(DType dtype, F&& f) {
  if (dtype == DType::kFloat32) return f(float{});
  f(double{});
}

// The chain rule through an elementwise layer. Dropout is linear, so this is its forward pass too.
struct Chain {
  void* output;
  const void* upstream;
  const void* kept;
  int64_t size;
  DType dtype;
  Slope slope;
  double probability;  // of Dropout

  template <Slope kSlope, class T>
  DEVMAT_HOST_DEVICE void run(int64_t first, int64_t last, int64_t step) const {
    T* to = static_cast<T*>(output);
    const T* from = static_cast<const T*>(upstream);
    const T* at = static_cast<const T*>(kept);
    const auto dropped = static_cast<T>(probability);
    const auto boost = static_cast<T>(probability < 1 ? 1 / (1 - probability) : 0);
    for (int64_t i = first; i < last; i += step) {
      const T g = from[i];
      const T v = at[i];
      if constexpr (kSlope == Slope::kRelu) {
        to[i] = v <= 0 ? T(0) : g;
      } else if constexpr (kSlope == Slope::kTanh) {
        to[i] = g * (1 - v * v);
      } else if constexpr (kSlope == Slope::kSigmoid) {
        to[i] = g * v * (1 - v);
      } else if constexpr (kSlope == Slope::kGelu) {
        to[i] = g * gelu_slope(v);
      } else if constexpr (kSlope == Slope::kGeluTanh) {
        to[i] = g * gelu_tanh_slope(v);
      } else {
        to[i] = g * (v < dropped ? T(0) : boost);
      }
    }
  }

 private:
  // Φ(x) + x·φ(x). Both slopes are 0 or 1 well before the limit, past which a power of x could overflow.
  template <class T>
  static DEVMAT_HOST_DEVICE T gelu_slope(T x) {
    x = within(x, T(40));
    return T(0.5) * twice_normal_share(x) + x * T(0.39894228040143268) * LibraryMath::exp(T(-0.5) * x * x);
  }

  template <class T>
  static DEVMAT_HOST_DEVICE T gelu_tanh_slope(T x) {
    x = within(x, T(40));
    const T share = 1 / (1 + LibraryMath::exp(x * (T(kGeluTanhLinear) + T(kGeluTanhCubic) * x * x)));
    return share - x * share * (1 - share) * (T(kGeluTanhLinear) + T(3 * kGeluTanhCubic) * x * x);
  }

  template <class T>
  static DEVMAT_HOST_DEVICE T within(T x, T limit) {
    return x > limit ? limit : x < -limit ? -limit : x;
  }
};

// What brings a row to mean 0 and variance 1.
template <class Value>
struct Standardizer {
  Value first;  // the mean is summed from here, so that a large common offset costs no digits
  Value mean;
  Value scale;

  template <class T, class Team>
  DEVMAT_HOST_DEVICE Standardizer(const T* x, int64_t width, double epsilon, const Team& team)
      : first(static_cast<Value>(x[0])), mean(0), scale(1) {
    mean = team.sum(width, [&](int64_t i) { return static_cast<Value>(x[i]) - first; }) / static_cast<Value>(width);
    const Value squares = team.sum(width, [&](int64_t i) { return (*this)(x[i]) * (*this)(x[i]); });
    scale = 1 / LibraryMath::sqrt(squares / static_cast<Value>(width) + static_cast<Value>(epsilon));
  }

  template <class T>
  DEVMAT_HOST_DEVICE Value operator()(T x) const {
    return (static_cast<Value>(x) - first - mean) * scale;
  }
};

struct LayerNorm {
  void* output;
  const void* input;
  const void* weight;
  const void* bias;  // or null
  int64_t rows;
  int64_t width;
  double epsilon;
  DType dtype;

  template <class T, class Team>
  DEVMAT_HOST_DEVICE void run(int64_t row, const Team& team) const {
    using Value = Compute<T>;
    const T* x = static_cast<const T*>(input) + row * width;
    T* y = static_cast<T*>(output) + row * width;
    const T* gain = static_cast<const T*>(weight);
    const T* shift = static_cast<const T*>(bias);
    const Standardizer<Value> standard(x, width, epsilon, team);
    team.each(width, [&](int64_t i) {
      const Value scaled = standard(x[i]) * static_cast<Value>(gain[i]);
      y[i] = static_cast<T>(shift != nullptr ? scaled + static_cast<Value>(shift[i]) : scaled);
    });
  }
};

struct LayerNormBackward {
  void* input_gradient;
  void* weight_terms;  // like the input; summed over the rows, they are the weight's gradient
  const void* upstream;
  const void* input;
  const void* weight;
  int64_t rows;
  int64_t width;
  double epsilon;
  DType dtype;

  template <class T, class Team>
  DEVMAT_HOST_DEVICE void run(int64_t row, const Team& team) const {
    const T* x = static_cast<const T*>(input) + row * width;
    const T* dy = static_cast<const T*>(upstream) + row * width;
    const T* gain = static_cast<const T*>(weight);
    T* dx = static_cast<T*>(input_gradient) + row * width;
    T* terms = static_cast<T*>(weight_terms) + row * width;
    const Standardizer<T> standard(x, width, epsilon, team);
    const auto count = static_cast<T>(width);
    const T level = team.sum(width, [&](int64_t i) { return dy[i] * gain[i]; }) / count;
    const T tilt = team.sum(width, [&](int64_t i) { return dy[i] * gain[i] * standard(x[i]); }) / count;
    team.each(width, [&](int64_t i) { dx[i] = (dy[i] * gain[i] - level - standard(x[i]) * tilt) * standard.scale; });
    team.each(width, [&](int64_t i) { terms[i] = dy[i] * standard(x[i]); });
  }
};

}  // namespace devmat
