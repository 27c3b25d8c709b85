#pragma once

#include "devmat/cpp/packed.hpp"

namespace devmat {
inline namespace v1 {

enum class Activation : devmat_activation {
  none = DEVMAT_ACTIVATION_NONE,
  relu = DEVMAT_ACTIVATION_RELU,
  gelu = DEVMAT_ACTIVATION_GELU,
  gelu_tanh = DEVMAT_ACTIVATION_GELU_TANH,
  silu = DEVMAT_ACTIVATION_SILU,
};

inline void gemm(double alpha, const Tensor& a, const Packed& b, double beta, const Tensor& c,
                 const Stream& stream = {}) {
  check(devmat_gemm_packed(alpha, a.handle(), b.handle(), beta, c.handle(), stream.handle()));
}

// activation(x * transpose(weight) + bias). A default-constructed tensor is no bias.
inline Tensor linear(const Tensor& x, const Tensor& weight, const Tensor& bias = {},
                     Activation activation = Activation::none, const Stream& stream = {}) {
  return Tensor::from_call(devmat_linear, x.handle(), weight.handle(), bias.handle(), devmat_activation(activation),
                           stream.handle());
}

inline Tensor linear(const Tensor& x, const Packed& weight, const Tensor& bias = {},
                     Activation activation = Activation::none, const Stream& stream = {}) {
  return Tensor::from_call(devmat_linear_packed, x.handle(), weight.handle(), bias.handle(),
                           devmat_activation(activation), stream.handle());
}

inline void linear_into(const Tensor& x, const Tensor& weight, const Tensor& bias, Activation activation,
                        const Tensor& result, const Stream& stream = {}) {
  check(devmat_linear_into(x.handle(), weight.handle(), bias.handle(), devmat_activation(activation), result.handle(),
                           stream.handle()));
}

inline void linear_into(const Tensor& x, const Packed& weight, const Tensor& bias, Activation activation,
                        const Tensor& result, const Stream& stream = {}) {
  check(devmat_linear_packed_into(x.handle(), weight.handle(), bias.handle(), devmat_activation(activation),
                                  result.handle(), stream.handle()));
}

}  // namespace v1
}  // namespace devmat
