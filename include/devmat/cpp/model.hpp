#pragma once

#include <atomic>

#include "devmat/cpp/file.hpp"

namespace devmat {
inline namespace v1 {

// The settings of an optimiser, with PyTorch's defaults: optim::SGD(0.1, 0.9).
namespace optim {

inline devmat_optimizer of_kind(devmat_optimizer_kind kind, double learning_rate) {
  return detail::call<devmat_optimizer>(devmat_optimizer_init, kind, learning_rate, sizeof(devmat_optimizer));
}
inline devmat_optimizer SGD(double learning_rate, double momentum = 0, double weight_decay = 0) {
  devmat_optimizer optimizer = of_kind(DEVMAT_OPTIMIZER_SGD, learning_rate);
  optimizer.momentum = momentum;
  optimizer.weight_decay = weight_decay;
  return optimizer;
}
inline devmat_optimizer Adam(double learning_rate = 1e-3) { return of_kind(DEVMAT_OPTIMIZER_ADAM, learning_rate); }
inline devmat_optimizer AdamW(double learning_rate = 1e-3) { return of_kind(DEVMAT_OPTIMIZER_ADAMW, learning_rate); }

}  // namespace optim

// devmat/model.h and devmat/training.h document each call.
namespace nn {

enum class Init : devmat_initializer {
  standard = DEVMAT_INITIALIZER_DEFAULT,
  xavier = DEVMAT_INITIALIZER_XAVIER,
  kaiming = DEVMAT_INITIALIZER_KAIMING
};
enum class Loss : devmat_loss_kind { cross_entropy = DEVMAT_LOSS_CROSS_ENTROPY, mse = DEVMAT_LOSS_MSE };

// A layer or a sequence of them. Copies share one model, and a const Model can be changed, as with Tensor.
class Model {
 public:
  explicit Model(const devmat_layer_options& options, const Stream& stream = {})
      : handle_(detail::call_for_handle(devmat_model_release, devmat_model_create, &options, stream.handle())) {}

  devmat_model* handle() const noexcept { return handle_.get(); }
  Device device() const { return Device(detail::call<devmat_device>(devmat_model_device, handle())); }
  std::string str() const { return detail::call_for_text(devmat_model_to_string, handle()); }
  friend std::ostream& operator<<(std::ostream& out, const Model& model) { return out << model.str(); }

  int32_t size() const { return detail::call<int32_t>(devmat_model_layer_count, handle()); }
  Model operator[](int32_t index) const {
    return Model(detail::call_for_handle(devmat_model_release, devmat_model_layer, handle(), index));
  }

  // These return the model itself, so that calls chain.
  Model append(const Model& layer) const { return then(devmat_model_append(handle(), nullptr, layer.handle())); }
  Model append(const std::string& name, const Model& layer) const {
    return then(devmat_model_append(handle(), detail::c_string(name), layer.handle()));
  }
  Model to(Device where, const Stream& stream = {}) const { return to(where, DType{}, stream); }
  Model to(Device where, DType dtype, const Stream& stream = {}) const {
    return then(devmat_model_to(handle(), where.handle(), code(dtype), stream.handle()));
  }
  Model initialize(uint64_t seed, Init init = Init::standard, const Stream& stream = {}) const {
    return then(devmat_model_initialize(handle(), static_cast<devmat_initializer>(init), seed, stream.handle()));
  }

  Tensor operator()(const Tensor& x, const Stream& stream = {}) const {
    return Tensor::from_call(devmat_model_predict, handle(), x.handle(), stream.handle());
  }

  std::vector<std::string> parameter_names() const {
    std::vector<std::string> names(static_cast<size_t>(detail::call<int32_t>(devmat_model_parameter_count, handle())));
    int32_t index = 0;
    for (std::string& name : names) name = detail::call_for_text(devmat_model_parameter_name, handle(), index++);
    return names;
  }
  Tensor parameter(const std::string& name, devmat_parameter_part part = DEVMAT_PARAMETER_VALUE) const {
    return Tensor::from_call(devmat_model_parameter, handle(), detail::c_string(name), part);
  }
  Tensor gradient(const std::string& name) const { return parameter(name, DEVMAT_PARAMETER_GRADIENT); }

  // The parameters themselves, not copies.
  NamedTensors state_dict() const {
    NamedTensors state;
    for (const std::string& name : parameter_names()) state.emplace(name, parameter(name));
    return state;
  }
  void load_state_dict(const NamedTensors& state, uint32_t flags = 0, const Stream& stream = {}) const {
    const detail::NamedHandles named(state);
    check(devmat_model_load_state(handle(), named.names.data(), named.handles.data(), detail::length(named.names),
                                  flags, stream.handle()));
  }

  Tensor forward(const Tensor& x, uint64_t seed, const Stream& stream = {}) const {
    return Tensor::from_call(devmat_model_forward, handle(), x.handle(), seed, stream.handle());
  }
  void backward(const Tensor& upstream, uint32_t flags = 0, const Stream& stream = {}) const {
    check(devmat_model_backward(handle(), upstream.handle(), flags, stream.handle(), nullptr));
  }
  // The same, and returns the gradient by the input.
  Tensor backward_to_input(const Tensor& upstream, uint32_t flags = 0, const Stream& stream = {}) const {
    return Tensor::from_call(devmat_model_backward, handle(), upstream.handle(), flags, stream.handle());
  }
  // Returns the norm that they had.
  Tensor clip_gradients(double max_norm, const Stream& stream = {}) const {
    return Tensor::from_call(devmat_model_clip_gradients, handle(), max_norm, stream.handle());
  }
  void step(const devmat_optimizer& optimizer, const Stream& stream = {}) const {
    check(devmat_model_step(handle(), &optimizer, stream.handle()));
  }
  void reset_optimizer() const { check(devmat_model_reset_optimizer(handle())); }

 private:
  explicit Model(std::shared_ptr<devmat_model> handle) noexcept : handle_(std::move(handle)) {}

  Model then(devmat_status status) const {
    check(status);
    return *this;
  }

  std::shared_ptr<devmat_model> handle_;
};

struct LossAndGradient {
  Tensor value;
  Tensor gradient;
};

inline LossAndGradient loss(Loss kind, const Tensor& output, const Tensor& target, const Stream& stream = {}) {
  devmat_tensor* value = nullptr;
  devmat_tensor* gradient = nullptr;
  check(devmat_loss(static_cast<devmat_loss_kind>(kind), output.handle(), target.handle(), stream.handle(), &value,
                    &gradient));
  return {Tensor::adopt(value), Tensor::adopt(gradient)};
}

// A float32 layer on the default device, whose seed is the number of layers that were described before it.
inline devmat_layer_options layer_options(devmat_layer_kind kind, int64_t inputs = 0, int64_t outputs = 0,
                                          bool bias = true) {
  static std::atomic<uint64_t> described{0};
  auto options = detail::blank<devmat_layer_options>();
  options.kind = kind;
  options.device = default_device().handle();
  options.no_bias = bias ? 0 : 1;
  options.inputs = inputs;
  options.outputs = outputs;
  options.seed = described++;
  return options;
}

inline Model Linear(int64_t inputs, int64_t outputs, bool bias = true) {
  return Model(layer_options(DEVMAT_LAYER_LINEAR, inputs, outputs, bias));
}
inline Model LazyLinear(int64_t outputs, bool bias = true) {
  return Model(layer_options(DEVMAT_LAYER_LAZY_LINEAR, 0, outputs, bias));
}
inline Model LayerNorm(int64_t size, double epsilon = 0, bool bias = true) {
  devmat_layer_options options = layer_options(DEVMAT_LAYER_LAYER_NORM, size, 0, bias);
  options.epsilon = epsilon;
  return Model(options);
}
inline Model Dropout(double probability = 0.5) {
  devmat_layer_options options = layer_options(DEVMAT_LAYER_DROPOUT);
  options.probability = probability;
  return Model(options);
}
inline Model ReLU() { return Model(layer_options(DEVMAT_LAYER_RELU)); }
inline Model GELU() { return Model(layer_options(DEVMAT_LAYER_GELU)); }
inline Model GELUTanh() { return Model(layer_options(DEVMAT_LAYER_GELU_TANH)); }
inline Model Tanh() { return Model(layer_options(DEVMAT_LAYER_TANH)); }
inline Model Sigmoid() { return Model(layer_options(DEVMAT_LAYER_SIGMOID)); }
inline Model Flatten() { return Model(layer_options(DEVMAT_LAYER_FLATTEN)); }

// Sequential({Flatten(), LazyLinear(256), ReLU(), Linear(256, 10)})
inline Model Sequential(const std::vector<Model>& layers = {}) {
  Model model(layer_options(DEVMAT_LAYER_SEQUENTIAL));
  for (const Model& layer : layers) model.append(layer);
  return model;
}

}  // namespace nn
}  // namespace v1
}  // namespace devmat
