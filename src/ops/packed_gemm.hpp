#pragma once

#include "ops/matmul.hpp"
#include "ops/packed.hpp"

namespace devmat::ops {

// c = activation(alpha * a * transpose(b) + beta * c + bias), over the last dimension of a.
void gemm(double alpha, const Tensor& a, const Packed& b, double beta, const Tensor& c, Stream* stream,
          const Extras& extras = {});

// Refuses rows of a dtype that weights of this format cannot multiply.
void require_suited(const Tensor& rows, const char* rows_name, WeightFormat format, const char* weight_name);

// That of the product of `rows` and the transpose of a weight with that many outputs.
Shape product_shape(const Tensor& rows, int64_t outputs);

}  // namespace devmat::ops
