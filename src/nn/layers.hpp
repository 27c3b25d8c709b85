#pragma once

#include "nn/layer.hpp"

// The kinds of layer. make_layer() checks the arguments.
namespace devmat::nn {

Ref<const Layer> make_linear(int64_t outputs, bool bias);
Ref<const Layer> make_layer_norm(double epsilon, bool bias);
Ref<const Layer> make_activation(LayerKind kind);
Ref<const Layer> make_dropout(double probability);
Ref<const Layer> make_flatten();

// A view where the strides allow one, and a copy otherwise.
Tensor reshaped(const Tensor& tensor, const Shape& shape, Stream& stream);

}  // namespace devmat::nn
