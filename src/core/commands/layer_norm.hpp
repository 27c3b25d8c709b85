#pragma once

#include "core/commands/rms_norm.hpp"

namespace devmat {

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
    scale = inverse_root_mean_square<Value>(width, epsilon, team, [&](int64_t i) { return (*this)(x[i]); });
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
