#include "nn/network.hpp"

#include "core/error.hpp"
#include "nn/seeds.hpp"
#include "ops/checks.hpp"
#include "ops/copy.hpp"
#include "ops/layers.hpp"

namespace devmat::nn {
namespace {

void require_alike(const Stage& first, const Stage& other, bool devices_matter) {
  if (devices_matter && other.state.device != first.state.device) {
    fail(Status::kDeviceMismatch, "{} is on {} but {} is on {}; move the whole model with devmat_model_to()",
         first.label(), first.state.device, other.label(), other.state.device);
  }
  if (other.state.dtype != first.state.dtype) {
    fail(Status::kDType, "{} is {} but {} is {}; convert the whole model with devmat_model_to()", first.label(),
         first.state.dtype, other.label(), other.state.dtype);
  }
}

void check_last_size(const Stage& stage, const Shape& shape) {
  if (stage.lacks_size()) {
    if (!shape.empty() && shape.back() > 0) return;
    fail(Status::kShape, "{} cannot take its size from shape {}; the last size must be 1 or more", stage.label(),
         shape);
  }
  if (shape.empty() || shape.back() != stage.state.inputs()) {
    fail(Status::kShape, "{} gets shape {}, but the last size must be {}", stage.label(), shape, stage.state.inputs());
  }
}

// `kept` is null in a prediction.
Tensor run(const std::vector<Stage>& stages, Tensor x, Noise noise, std::vector<std::optional<Tensor>>* kept,
           Stream& stream) {
  std::optional<Tensor> nothing;
  for (size_t i = 0; i < stages.size(); ++i) {
    const Layer& layer = *stages[i].layer;
    Forward pass{stream, std::nullopt, Activation::kNone};
    if (kept != nullptr) pass.training = Noise{derive(noise.seed, i), noise.first_row};
    if (layer.fuses() && i + 1 < stages.size()) {
      // Only ReLU's slope can be told from its output, which is all that a fused pass leaves.
      const Activation next = stages[i + 1].layer->activation();
      if (kept == nullptr || next == Activation::kRelu) pass.fused = next;
    }
    x = layer.forward(x, stages[i].state, pass, kept != nullptr ? (*kept)[i] : nothing);
    if (pass.fused == Activation::kNone) continue;
    ++i;
    if (kept != nullptr) (*kept)[i] = x;
  }
  return x;
}

}  // namespace

std::string Stage::parameter_name(size_t index) const {
  return path + (path.empty() ? "" : ".") + kParameterNames[index];
}

std::string Stage::label() const {
  return path.empty() ? layer->describe(state) : format("layer {} ({})", quote(path), layer->describe(state));
}

const Stage* Network::first_weighted() const {
  for (const Stage& stage : stages) {
    if (stage.has_parameters()) return &stage;
  }
  return nullptr;
}

const Stage& Network::trainable() const {
  const Stage* first = first_weighted();
  if (first == nullptr) fail(Status::kState, "the model has no parameters to train; append a layer that has some");
  for (const Stage& stage : stages) {
    if (stage.lacks_size()) fail(Status::kState, "{} has no size yet; run the model on a batch first", stage.label());
    if (stage.has_parameters()) require_alike(*first, stage, true);
  }
  ops::require_trainable(first->state.dtype, "the model");
  return *first;
}

Shape Network::check_input(const Shape& shape, DType dtype, std::optional<Device> device) const {
  const Stage* first = first_weighted();
  if (first != nullptr && device && *device != first->state.device) {
    fail(Status::kDeviceMismatch,
         "x is on {} but the model is on {}; move one with devmat_tensor_to() or devmat_model_to()", *device,
         first->state.device);
  }
  if (first != nullptr && dtype != first->state.dtype) {
    fail(Status::kDType, "x is {} but the model is {}; convert one with devmat_tensor_cast() or devmat_model_to()",
         dtype, first->state.dtype);
  }
  ops::require_float(dtype, "x");
  Shape current = shape;
  for (const Stage& stage : stages) {
    if (stage.has_parameters()) {
      require_alike(*first, stage, device.has_value());
      check_last_size(stage, current);
    }
    current = stage.layer->output_shape(current);
    checked_bytes(current, dtype);
  }
  return current;
}

bool Network::size_for(const Shape& shape, Stream& stream) {
  bool sized = false;
  Shape current = shape;
  for (Stage& stage : stages) {
    if (stage.lacks_size()) {
      stream.refuse_if_recording("the first batch of a lazy layer, which draws its parameters");
      stage.state = with_size(*stage.layer, stage.state, current.back(), stream);
      stage.layer->draw(stage.state, stream);
      sized = true;
    }
    current = stage.layer->output_shape(current);
  }
  return sized;
}

Tensor Network::predict(const Tensor& x, Stream& stream) const { return run(stages, x, {}, nullptr, stream); }

Tape Network::forward(const Tensor& x, Noise noise, Stream& stream) const {
  Tape tape{{}, std::vector<std::optional<Tensor>>(stages.size()), x};
  tape.layers.reserve(stages.size());
  for (const Stage& stage : stages) tape.layers.push_back(stage.layer);
  tape.output = run(stages, x, noise, &tape.kept, stream);
  return tape;
}

void Network::isolate(Tape& tape, const Tensor& x, Stream& stream) const {
  const auto copy = [&](const Tensor& tensor) { return ops::clone(tensor, tensor.device(), &stream); };
  tape.weights.resize(stages.size());
  for (size_t i = 0; i < stages.size(); ++i) {
    std::optional<Tensor>& kept = tape.kept[i];
    const bool shared = kept && (&kept->buffer() == &x.buffer() || &kept->buffer() == &tape.output.buffer());
    if (shared && stages[i].layer->reads_kept()) kept = copy(*kept);
    if (stages[i].has_parameters()) tape.weights[i] = copy(stages[i].state.weight());
  }
}

std::optional<Tensor> Network::backward(Tape tape, Tensor upstream, const Backward& pass) const {
  const Stage* first = first_weighted();
  const size_t last = pass.wants_input_gradient ? 0 : first != nullptr ? first - stages.data() : stages.size();
  std::optional<Tensor> gradient = std::move(upstream);
  for (size_t i = stages.size(); i-- > last;) {
    const Backward step{pass.stream, pass.accumulate, pass.wants_input_gradient || i > last};
    std::optional<LayerState> earlier;
    if (!tape.weights.empty() && tape.weights[i]) {
      earlier.emplace(stages[i].state).parameters[0].value = *std::move(tape.weights[i]);
    }
    gradient = stages[i].layer->backward(*gradient, tape.kept[i], earlier ? *earlier : stages[i].state, step);
    tape.kept[i].reset();  // so that the layers before can have its memory
  }
  return gradient;
}

}  // namespace devmat::nn
