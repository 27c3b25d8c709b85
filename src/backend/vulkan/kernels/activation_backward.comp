#version 460
// Variants: float32 float64
#include "common.glsl"
#include "formulas.glsl"

// core/commands/activation_backward.hpp
CONSTANT(0, kDerivative);
ARGUMENTS { int64_t result, upstream, kept, size, dropped, boost; };

T step_back(T g, T v) {
  const T x = is_nan(v) ? v : clamp(v, T(-40), T(40));
  switch (kDerivative) {
    case DERIVATIVE_RELU: return !is_nan(v) && v <= 0 ? T(0) : g;
    case DERIVATIVE_TANH: return g * (1 - v * v);
    case DERIVATIVE_SIGMOID: return g * v * (1 - v);
    case DERIVATIVE_GELU: return g * (normal_share(x) + x * T(0.39894228040143268LF) * exponential(T(-0.5) * x * x));
    case DERIVATIVE_GELU_TANH: {
      const T share = gelu_tanh_share(x);
      return g * (share - x * share * (1 - share) * (kGeluTanhLinear + 3 * kGeluTanhCubic * x * x));
    }
  }
  precise T masked = g * (v < real(dropped) ? T(0) : real(boost));
  return masked;
}

void main() {
  FOR_EACH(i, size) {
    store_work(result + i * kWorkSize, step_back(load_work(upstream + i * kWorkSize), load_work(kept + i * kWorkSize)));
  }
}
