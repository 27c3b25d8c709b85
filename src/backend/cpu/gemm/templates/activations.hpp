#pragma once

#include "backend/cpu/gemm/templates/exp.hpp"

// core/math/activation.hpp for vectors of floats, where the C library would take them one at a time.
namespace devmat::cpu {
namespace {

// Coefficients from the constant term up.
template <class V, int kCount>
DEVMAT_INLINE typename V::Vec polynomial(typename V::Vec x, const float (&coefficients)[kCount]) {
  typename V::Vec sum = V::splat(coefficients[kCount - 1]);
  DEVMAT_UNROLL
  for (int i = kCount - 2; i >= 0; --i) sum = V::multiply_add(sum, x, V::splat(coefficients[i]));
  return sum;
}

// x·Φ(x) = max(x, 0) - u·Φ(-u) with u = |x|, and Φ(-u) = exp(-u²/2)·t·P(t) with t = 1/(1 + 0.3u). P interpolates at the
// Chebyshev nodes of 0 <= u <= 13.3, with a relative error of 3.3e-7. Past 13 the second term underflows.
template <class V>
DEVMAT_INLINE typename V::Vec vector_gelu(typename V::Vec x) {
  using Vec = typename V::Vec;
  constexpr float kTail[] = {0.119610503F,   0.121050061F, 0.0980210904F, 0.134933902F,
                             -0.0659342684F, 0.219854114F, -0.165133172F, 0.0375978031F};
  const Vec magnitude = Vec(typename V::Words(x) & 0x7FFFFFFFU);
  const Vec u = magnitude < 13.0F ? magnitude : Vec{};
  const Vec t = 1.0F / V::multiply_add(u, V::splat(0.3F), V::splat(1));
  return (Vec{} > x ? Vec{} : x) - u * t * polynomial<V>(t, kTail) * VectorExp<Vec>::exp_in_range(u * u * -0.5F);
}

template <class V>
DEVMAT_INLINE typename V::Vec vector_gated(typename V::Vec x, typename V::Vec z) {
  using Vec = typename V::Vec;
  const Vec limit = V::splat(87);
  const Vec above = z < -limit ? -limit : z;
  return z > limit ? Vec{} : x / (1.0F + VectorExp<Vec>::exp_in_range(above > limit ? limit : above));
}

template <class V>
DEVMAT_INLINE typename V::Vec activate_vector(Activation activation, typename V::Vec x) {
  using Vec = typename V::Vec;
  if (activation == Activation::kNone) return x;
  if (activation == Activation::kRelu) return Vec{} > x ? Vec{} : x;
  if constexpr (std::is_same_v<typename V::T, float>) {
    if (activation == Activation::kGelu) return vector_gelu<V>(x);
    const Vec slope = activation == Activation::kSilu
                          ? V::splat(-1)
                          : V::multiply_add(x * x, V::splat(float(kGeluTanhCubic)), V::splat(float(kGeluTanhLinear)));
    return vector_gated<V>(x, x * slope);
  } else {
    for (int i = 0; i < V::kLanes; ++i) x[i] = activate(activation, double{x[i]});
    return x;
  }
}

}  // namespace
}  // namespace devmat::cpu
