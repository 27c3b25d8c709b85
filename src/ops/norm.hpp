#pragma once

#include "ops/results.hpp"

// Over the last dimension. The weight and the bias may be null.
namespace devmat::ops {

Tensor rms_norm(const Tensor& x, const Tensor* weight, double epsilon, Stream* stream, const Tensor* into = nullptr);
Tensor layer_norm(const Tensor& x, const Tensor* weight, const Tensor* bias, double epsilon, Stream* stream,
                  const Tensor* into = nullptr);

// Either norm from reductions and elementwise operations, once checked.
void composed_norm(bool centred, const Tensor& x, const Tensor& weight, const Tensor* bias, double epsilon,
                   const Tensor& result, Stream& stream);

// Refuses a weight or a bias that does not suit x.
void check_norm_operands(const Tensor& x, const Tensor* weight, const Tensor* bias);

}  // namespace devmat::ops
