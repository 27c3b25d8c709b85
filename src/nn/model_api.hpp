#pragma once

#include "io/contents.hpp"
#include "nn/model.hpp"
#include "ops/training.hpp"

// What users do with a model. include/devmat/model.h and training.h document each.
namespace devmat::nn {

// `state` has no parameters yet.
Ref<Model> create(const LayerOptions& options, LayerState state, Stream* stream);

void to(Model& model, Device device, std::optional<DType> dtype, Stream* stream);
void initialize(Model& model, Initializer initializer, uint64_t seed, Stream* stream);
void load_state(Model& model, std::span<const io::NamedTensor> state, bool cast, Stream* stream);

enum class Part : int32_t { kValue, kGradient, kFirstMoment, kSecondMoment };

Tensor parameter(Model& model, std::string_view name, Part part);

Tensor predict(Model& model, const Tensor& x, Stream* stream);
Tensor forward(Model& model, const Tensor& x, uint64_t seed, Stream* stream);
std::optional<Tensor> backward(Model& model, const Tensor& gradient, bool accumulate, bool wants_input_gradient,
                               Stream* stream);
Tensor clip_gradients(Model& model, double max_norm, Stream* stream);
void step(Model& model, const ops::Optimizer& optimizer, Stream* stream);
void reset_optimizer(Model& model);

}  // namespace devmat::nn
