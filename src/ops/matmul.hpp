#pragma once

#include "core/math/activation.hpp"
#include "core/streams/stream.hpp"
#include "core/tensor.hpp"

namespace devmat::ops {

// What a product may do besides multiplying.
struct Extras {
  const Tensor* bias = nullptr;  // checked already: a vector along the result's last dimension, with its dtype
  Activation activation = Activation::kNone;
  bool relaxed = false;  // as in Gemm
};

// NumPy's rules for vectors, batches and broadcasting.
Tensor matmul(const Tensor& a, const Tensor& b, Stream* stream, const Extras& extras = {});

// c = activation(alpha * matmul(a, b) + beta * c + bias).
void gemm(double alpha, const Tensor& a, const Tensor& b, double beta, const Tensor& c, Stream* stream,
          const Extras& extras = {});

}  // namespace devmat::ops
