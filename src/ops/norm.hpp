#pragma once

#include "ops/results.hpp"

// Over the last dimension. The weight and the bias may be null.
namespace devmat::ops {

Tensor rms_norm(const Tensor& x, const Tensor* weight, double epsilon, Stream* stream, const Tensor* into = nullptr);
Tensor layer_norm(const Tensor& x, const Tensor* weight, const Tensor* bias, double epsilon, Stream* stream,
                  const Tensor* into = nullptr);

// Refuses a weight or a bias that does not suit x.
void check_norm_operands(const Tensor& x, const Tensor* weight, const Tensor* bias);

}  // namespace devmat::ops
