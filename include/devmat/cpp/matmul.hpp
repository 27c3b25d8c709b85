#pragma once

#include "devmat/cpp/tensor.hpp"

namespace devmat {
inline namespace v1 {

inline Tensor matmul(const Tensor& a, const Tensor& b, const Stream& stream = {}) {
  return Tensor::from_call(devmat_matmul, a.handle(), b.handle(), stream.handle());
}

// c = alpha * matmul(a, b) + beta * c.
inline void gemm(double alpha, const Tensor& a, const Tensor& b, double beta, const Tensor& c,
                 const Stream& stream = {}) {
  check(devmat_gemm(alpha, a.handle(), b.handle(), beta, c.handle(), stream.handle()));
}

}  // namespace v1
}  // namespace devmat
