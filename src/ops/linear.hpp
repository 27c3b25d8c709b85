#pragma once

#include "core/math/activation.hpp"
#include "core/packed.hpp"
#include "ops/results.hpp"

namespace devmat::ops {

// activation(x·weightᵀ + bias), over the last dimension of x. The bias may be null.
Tensor linear(const Tensor& x, const Tensor& weight, const Tensor* bias, Activation activation, Stream* stream,
              const Tensor* into = nullptr);
Tensor linear(const Tensor& x, const Packed& weight, const Tensor* bias, Activation activation, Stream* stream,
              const Tensor* into = nullptr);

}  // namespace devmat::ops
