#pragma once

#include "core/streams/stream.hpp"
#include "core/tensor.hpp"

// The fused work of layers. Inputs may have any layout; results are row-major.
namespace devmat::ops {

// Refuses a dtype that gradients and optimiser states would lose too much in.
void require_trainable(DType dtype, const char* name);

// `upstream` times the derivative at `kept` (core/commands/layer_norm.hpp). `probability` is Dropout's.
Tensor activation_backward(Derivative derivative, const Tensor& upstream, const Tensor& kept, double probability,
                           Stream& stream);

struct LayerNormGradients {
  Tensor input;
  Tensor weight_terms;  // summed over all but the last dimension, they are the weight's gradient
};

LayerNormGradients layer_norm_backward(const Tensor& upstream, const Tensor& x, const Tensor& weight, double epsilon,
                                       Stream& stream);

}  // namespace devmat::ops
