#pragma once

#include "ops/matmul.hpp"

namespace devmat::ops {

// The right operand of products, k×n: in place, or copied into the layout that its device multiplies fastest.
struct RightOperand {
  Tensor matrix;
  bool packed = false;  // as in Extras
};

// The transpose of a layer's weight, which has a row for each output. A view.
RightOperand weight_operand(const Tensor& weight);

// A private copy, which nothing ever writes to again.
RightOperand pack(const Tensor& b, Stream* stream);

// activation(x·b + bias), over the last dimension of x. The bias may be null.
Tensor linear(const Tensor& x, const RightOperand& b, const Tensor* bias, Activation activation, Stream* stream);
void linear_into(const Tensor& x, const RightOperand& b, const Tensor* bias, Activation activation,
                 const Tensor& result, Stream* stream);

}  // namespace devmat::ops
