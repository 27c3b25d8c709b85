#pragma once

#include "core/stream.hpp"
#include "core/tensor.hpp"

namespace devmat::ops {

// NumPy's rules for vectors, batches and broadcasting.
Tensor matmul(const Tensor& a, const Tensor& b, Stream* stream);

// c = alpha * matmul(a, b) + beta * c.
void gemm(double alpha, const Tensor& a, const Tensor& b, double beta, const Tensor& c, Stream* stream);

}  // namespace devmat::ops
