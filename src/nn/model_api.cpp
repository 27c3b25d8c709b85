#include "nn/model_api.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "nn/gradients.hpp"
#include "nn/placement.hpp"
#include "nn/seeds.hpp"
#include "ops/checks.hpp"
#include "ops/layers.hpp"
#include "runtime/streams.hpp"

namespace devmat::nn {
namespace {

// A graph would replay the kernels, but not what the host notes of them.
Stream& stream_to_change(Device device, Stream* stream) {
  Stream& on = runtime::stream_for(device, stream);
  on.refuse_if_recording("a change to a model");
  return on;
}

void check_tape(const Network& network, const std::optional<Tape>& tape, const Tensor& gradient) {
  if (!tape) fail(Status::kState, "there is no forward pass to go back through; call devmat_model_forward() first");
  const Tensor& output = tape->output;
  const auto as_it_was = [&](const Stage& stage, const Ref<const Layer>& layer) {
    return stage.layer.get() == layer.get() &&
           (!stage.has_parameters() || (stage.state.device == output.device() && stage.state.dtype == output.dtype()));
  };
  if (!std::equal(network.stages.begin(), network.stages.end(), tape->layers.begin(), tape->layers.end(), as_it_was)) {
    fail(Status::kState, "the model has moved or grown since its forward pass; call devmat_model_forward() again");
  }
  ops::require_same_device(gradient, "gradient", output, "the model's output");
  ops::require_same_dtype(gradient, "gradient", output, "the model's output");
  if (gradient.shape() != output.shape()) {
    fail(Status::kShape, "gradient is {} but the model's output is {}", gradient.shape(), output.shape());
  }
}

}  // namespace

Ref<Model> create(const LayerOptions& options, LayerState state, Stream* stream) {
  ops::require_float(state.dtype, "dtype");
  Stream& on = stream_to_change(state.device, stream);
  Ref<const Layer> layer = options.kind == LayerKind::kSequential ? Ref<const Layer>() : make_layer(options);
  if (layer && options.kind != LayerKind::kLazyLinear) {
    state = with_size(*layer, state, options.inputs, on);
    layer->draw(state, on);
  }
  return make_ref<Model>(std::move(layer), std::move(state));
}

void to(Model& model, Device device, std::optional<DType> dtype, Stream* stream) {
  if (dtype) ops::require_float(*dtype, "dtype");
  Model::Edit edit(model);
  const auto& stages = edit.network().stages;
  const auto is_left = [&](const Stage& stage) { return stage.state.device == stream->device(); };
  const bool at_source = stream != nullptr && std::any_of(stages.begin(), stages.end(), is_left);
  stream_to_change(at_source ? stream->device() : device, stream);
  move_to(edit.network(), device, dtype, stream);
  edit.commit(device);
  if (edit.tape() && edit.tape()->output.device() != device) edit.tape().reset();
}

void initialize(Model& model, Initializer initializer, uint64_t seed, Stream* stream) {
  Model::Edit edit(model);
  stream_to_change(model.device(), stream);
  uint64_t index = 0;
  for (Stage& stage : edit.network().stages) {
    if (!stage.has_parameters()) continue;
    stage.state.initializer = initializer;
    stage.state.seed = derive(seed, index++);
    if (!stage.lacks_size()) stage.layer->draw(stage.state, stream_at(stage.state.device, stream));
  }
  reset_optimizer(edit.network());
  edit.commit();
}

void load_state(Model& model, std::span<const io::NamedTensor> state, bool cast, Stream* stream) {
  Model::Edit edit(model);
  stream_to_change(model.device(), stream);
  write_values(edit.network(), ready_values(edit.network(), state, cast, stream), stream);
  edit.commit();
}

Tensor parameter(Model& model, std::string_view name, Part part) {
  const size_t moment = part == Part::kSecondMoment ? 1 : 0;
  const bool is_moment = part == Part::kFirstMoment || part == Part::kSecondMoment;
  const auto lent = model.lend(name, is_moment ? 1 + moment : 0);
  if (!lent) {
    std::string known;
    for (const auto names = model.parameter_names(); const std::string& other : *names) {
      if (known.size() < 200) known += (known.empty() ? "" : ", ") + quote(other);
    }
    fail(Status::kNotFound, "the model has no parameter {}; {}", quote(name),
         known.empty() ? "it has none" : "its names include " + known);
  }
  const auto& [stage, index] = *lent;
  if (stage.lacks_size()) {
    fail(Status::kState, "{} has no size yet; run the model on a batch, or load a state", stage.label());
  }
  const Parameter& found = stage.state.parameters[index];
  if (part == Part::kValue) return found.value;
  if (part == Part::kGradient) {
    if (!found.gradient) fail(Status::kState, "{} has no gradient; call devmat_model_backward()", quote(name));
    return *found.gradient;
  }
  if (moment < found.moments.size()) return found.moments[moment];
  fail(Status::kState, "{} has no such moment; call devmat_model_step() with an optimiser that keeps it", quote(name));
}

Tensor predict(Model& model, const Tensor& x, Stream* stream) {
  const Network network = model.network_for(x, stream);
  return network.predict(x, runtime::stream_for(x.device(), stream));
}

Tensor forward(Model& model, const Tensor& x, uint64_t seed, Stream* stream) {
  Model::Edit edit(model);
  Network& network = edit.network();
  network.check_input(x.shape(), x.dtype(), x.device());
  ops::require_trainable(x.dtype(), "x");
  Stream& on = stream_to_change(x.device(), stream);
  const bool sized = network.size_for(x.shape(), on);
  Tape tape = network.forward(x, {seed}, on);
  network.isolate(tape, x, on);
  edit.tape() = std::move(tape);
  if (sized) edit.commit();
  return edit.tape()->output;
}

std::optional<Tensor> backward(Model& model, const Tensor& gradient, bool accumulate, bool wants_input_gradient,
                               Stream* stream) {
  Model::Edit edit(model);
  Network& network = edit.network();
  check_tape(network, edit.tape(), gradient);
  Stream& on = stream_to_change(gradient.device(), stream);
  if (network.first_weighted() != nullptr) pack_gradients(network, on);
  auto result =
      network.backward(*std::exchange(edit.tape(), std::nullopt), gradient, {on, accumulate, wants_input_gradient});
  edit.commit();
  return result;
}

Tensor clip_gradients(Model& model, double max_norm, Stream* stream) {
  if (!(max_norm > 0)) fail(Status::kInvalidArgument, "max_norm is {}; it must be above 0", max_norm);
  Model::Edit edit(model);
  Network& network = edit.network();
  Stream& on = stream_to_change(network.trainable().state.device, stream);
  require_gradients(network);
  pack_gradients(network, on);
  Tensor norm = clip_gradients(network, max_norm, on);
  edit.commit();
  return norm;
}

void step(Model& model, const ops::Optimizer& optimizer, Stream* stream) {
  optimizer.check();
  Model::Edit edit(model);
  Network& network = edit.network();
  Stream& on = stream_to_change(network.trainable().state.device, stream);
  require_gradients(network);
  prepare_optimizer(network, optimizer, on);
  step(network, optimizer, on);
  edit.commit();
}

void reset_optimizer(Model& model) {
  Model::Edit edit(model);
  reset_optimizer(edit.network());
  edit.commit();
}

}  // namespace devmat::nn
