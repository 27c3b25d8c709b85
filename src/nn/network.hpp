#pragma once

#include "nn/layer.hpp"

namespace devmat::nn {

struct Stage {
  std::string path;  // "3", "block.fc1"; empty if the layer is the whole model
  Ref<const Layer> layer;
  LayerState state;

  bool has_parameters() const { return layer->parameter_count() > 0; }
  bool lacks_size() const { return has_parameters() && state.parameters.empty(); }
  std::string parameter_name(size_t index) const;
  // For messages.
  std::string label() const;
};

// What a forward pass keeps for the backward pass.
struct Tape {
  std::vector<Ref<const Layer>> layers;
  std::vector<std::optional<Tensor>> kept;
  Tensor output;
  std::vector<std::optional<Tensor>> weights = {};  // by stage, as they were; empty if they cannot have changed
};

// A model's layers in the order in which they run, with their state at one moment. A copy shares the tensors.
struct Network {
  std::vector<Stage> stages;
  std::optional<Tensor> gradients = {};  // what pack_gradients() last made

  // The first that has parameters, or null.
  const Stage* first_weighted() const;
  // That stage, after a check that all parameters exist, and share a device and a dtype that can be trained.
  const Stage& trainable() const;

  // Checks an input against every layer, and returns the output's shape. With no device, any will do.
  Shape check_input(const Shape& shape, DType dtype, std::optional<Device> device) const;
  // Gives lazy layers their parameters, for an input that has been checked. Returns whether there were any.
  bool size_for(const Shape& shape, Stream& stream);

  // These take an input that has been checked and sized for.
  Tensor predict(const Tensor& x, Stream& stream) const;
  Tape forward(const Tensor& x, Noise noise, Stream& stream) const;
  // Replaces what users can write to, which is the input, the output and the weights, by copies.
  void isolate(Tape& tape, const Tensor& x, Stream& stream) const;
  // The parameters must have gradient tensors.
  std::optional<Tensor> backward(Tape tape, Tensor upstream, const Backward& pass) const;

  // Calls f(parameter) for each, in order.
  template <class F>
  void for_each_parameter(F&& f) {
    for (Stage& stage : stages) {
      for (Parameter& parameter : stage.state.parameters) f(parameter);
    }
  }
};

}  // namespace devmat::nn
