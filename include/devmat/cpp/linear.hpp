#pragma once

#include "devmat/cpp/tensor.hpp"

namespace devmat {
inline namespace v1 {

enum class Activation : devmat_activation {
  none = DEVMAT_ACTIVATION_NONE,
  relu = DEVMAT_ACTIVATION_RELU,
  gelu = DEVMAT_ACTIVATION_GELU,
  gelu_tanh = DEVMAT_ACTIVATION_GELU_TANH,
};

// A right operand that is packed once for many products. Copies share it, and any thread may use it.
class Packed {
 public:
  // The matrix b of a * b.
  static Packed operand(const Tensor& b, const Stream& stream = {}) { return {devmat_pack, b, stream}; }
  // A layer's (outputs, inputs) matrix.
  static Packed weight(const Tensor& matrix, const Stream& stream = {}) { return {devmat_pack_weight, matrix, stream}; }

  devmat_packed* handle() const noexcept { return handle_.get(); }

 private:
  Packed(decltype(&devmat_pack) pack, const Tensor& matrix, const Stream& stream)
      : handle_(detail::call_for_handle(devmat_packed_release, pack, matrix.handle(), stream.handle())) {}

  std::shared_ptr<devmat_packed> handle_;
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
