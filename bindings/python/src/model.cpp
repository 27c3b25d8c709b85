#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include "module.hpp"
#include "numbers.hpp"
#include "training.hpp"

namespace devmat::python {
namespace {

devmat_device device_of_model(const Model& model) { return ask<devmat_device>(devmat_model_device, model.get()); }

Call call_on(const Model& model) { return Call(current_stream(device_of_model(model))); }

void create_model(Model* self, devmat_layer_kind kind, const DeviceLike& device, const DTypeLike& dtype, bool bias,
                  int64_t inputs, int64_t outputs, double probability, double epsilon, uint64_t seed,
                  devmat_initializer initializer) {
  const devmat_layer_options options = {.struct_size = sizeof(options),
                                        .kind = kind,
                                        .device = device_of(device),
                                        .dtype = dtype.is_none() ? 0 : dtype_of(dtype),
                                        .no_bias = bias ? 0 : 1,
                                        .inputs = inputs,
                                        .outputs = outputs,
                                        .probability = probability,
                                        .epsilon = epsilon,
                                        .seed = seed,
                                        .initializer = initializer,
                                        .reserved = 0};
  auto* handle = Call(current_stream(options.device)).get<devmat_model*>(devmat_model_create, &options);
  new (self) Model{decltype(Model::handle)(handle)};
}

void move_to(const Model& model, const DeviceLike& device, const DTypeLike& dtype) {
  const devmat_device to = device_of(device);
  Call(transfer_stream(to, device_of_model(model)))
      .run(devmat_model_to, model.get(), to, dtype.is_none() ? 0 : dtype_of(dtype));
}

std::vector<nb::str> parameter_names(const Model& model) {
  std::vector<nb::str> names;
  const auto count = ask<int32_t>(devmat_model_parameter_count, model.get());
  names.reserve(count);
  for (int32_t i = 0; i < count; ++i)
    names.push_back(take_string(ask<char*>(devmat_model_parameter_name, model.get(), i)));
  return names;
}

void load_state(const Model& model, const NamedTensors& state, bool cast) {
  const NamedHandles named(state);
  call_on(model).run(devmat_model_load_state, model.get(), named.names.data(), named.tensors.data(), named.count(),
                     cast ? DEVMAT_LOAD_CAST : 0);
}

std::optional<Tensor> adopt_if_any(devmat_tensor* handle) {
  return handle != nullptr ? std::optional(Tensor::adopt(handle)) : std::nullopt;
}

std::optional<Tensor> backward(const Model& model, const Tensor& gradient, bool accumulate, bool to_input) {
  devmat_tensor* by_input = nullptr;
  check(unlocked(devmat_model_backward, model.get(), gradient.get(), accumulate ? DEVMAT_BACKWARD_ACCUMULATE : 0,
                 current_stream(gradient.device()), to_input ? &by_input : nullptr));
  return adopt_if_any(by_input);
}

std::pair<Tensor, std::optional<Tensor>> loss(devmat_loss_kind kind, const Tensor& output, const Tensor& target,
                                              bool gradient) {
  devmat_tensor* value = nullptr;
  devmat_tensor* by_output = nullptr;
  check(unlocked(devmat_loss, kind, output.get(), target.get(), current_stream(output.device()), &value,
                 gradient ? &by_output : nullptr));
  return {Tensor::adopt(value), adopt_if_any(by_output)};
}

void add_constants(nb::module_& m) {
#define DEVMAT_CONSTANT(name) \
  std::pair { #name, DEVMAT_##name }
  for (const auto& [name, value] :
       std::initializer_list<std::pair<const char*, int>>{DEVMAT_CONSTANT(LAYER_SEQUENTIAL),
                                                          DEVMAT_CONSTANT(LAYER_LINEAR),
                                                          DEVMAT_CONSTANT(LAYER_LAZY_LINEAR),
                                                          DEVMAT_CONSTANT(LAYER_RELU),
                                                          DEVMAT_CONSTANT(LAYER_GELU),
                                                          DEVMAT_CONSTANT(LAYER_GELU_TANH),
                                                          DEVMAT_CONSTANT(LAYER_TANH),
                                                          DEVMAT_CONSTANT(LAYER_SIGMOID),
                                                          DEVMAT_CONSTANT(LAYER_LAYER_NORM),
                                                          DEVMAT_CONSTANT(LAYER_DROPOUT),
                                                          DEVMAT_CONSTANT(LAYER_FLATTEN),
                                                          DEVMAT_CONSTANT(INITIALIZER_DEFAULT),
                                                          DEVMAT_CONSTANT(INITIALIZER_XAVIER),
                                                          DEVMAT_CONSTANT(INITIALIZER_KAIMING),
                                                          DEVMAT_CONSTANT(PARAMETER_VALUE),
                                                          DEVMAT_CONSTANT(PARAMETER_GRADIENT),
                                                          DEVMAT_CONSTANT(PARAMETER_FIRST_MOMENT),
                                                          DEVMAT_CONSTANT(PARAMETER_SECOND_MOMENT),
                                                          DEVMAT_CONSTANT(LOSS_CROSS_ENTROPY),
                                                          DEVMAT_CONSTANT(LOSS_MSE),
                                                          DEVMAT_CONSTANT(OPTIMIZER_SGD),
                                                          DEVMAT_CONSTANT(OPTIMIZER_ADAM),
                                                          DEVMAT_CONSTANT(OPTIMIZER_ADAMW),
                                                          DEVMAT_CONSTANT(PROGRESS_STEP),
                                                          DEVMAT_CONSTANT(PROGRESS_EPOCH)}) {
    m.attr(name) = value;
  }
#undef DEVMAT_CONSTANT
}

}  // namespace

devmat_optimizer optimizer_of(nb::handle optimizer) {
  const nb::object settings = surviving_exit([&] { return optimizer.attr("_settings")(); });
  const auto number = [&](int index) { return to_double(nb::object(settings[index])); };
  auto made = ask<devmat_optimizer>(devmat_optimizer_init, nb::cast<devmat_optimizer_kind>(settings[0]), number(1),
                                    sizeof(devmat_optimizer));
  made.weight_decay = number(2);
  made.momentum = number(3);
  made.beta1 = number(4);
  made.beta2 = number(5);
  made.epsilon = number(6);
  return made;
}

void bind_models(nb::module_& m) {
  add_constants(m);
  nb::class_<Model>(m, "Model")
      .def("__init__", create_model, "kind"_a, "device"_a = nb::none(), "dtype"_a = nb::none(), "bias"_a = true,
           "inputs"_a = 0, "outputs"_a = 0, "probability"_a = 0.0, "epsilon"_a = 0.0, "seed"_a = 0, "initializer"_a = 0)
      .def("append",
           [](const Model& self, const nb::str& name, const Model& layer) {
             check(unlocked(devmat_model_append, self.get(), c_string(name), layer.get()));
           })
      .def("format", [](const Model& self) { return take_string(ask<char*>(devmat_model_to_string, self.get())); })
      .def("device", [](const Model& self) { return Device{device_of_model(self)}; })
      .def("to", move_to, "device"_a, "dtype"_a.none())
      .def("initialize",
           [](const Model& self, devmat_initializer initializer, uint64_t seed) {
             call_on(self).run(devmat_model_initialize, self.get(), initializer, seed);
           })
      .def("parameter_names", parameter_names)
      .def("parameter",
           [](const Model& self, const nb::str& name, devmat_parameter_part part) {
             return Tensor::adopt(ask<devmat_tensor*>(devmat_model_parameter, self.get(), c_string(name), part));
           })
      .def("load_state", load_state)
      .def("predict",
           [](const Model& self, const Tensor& x) {
             return Call(current_stream(x.device())).make(devmat_model_predict, self.get(), x.get());
           })
      .def("forward",
           [](const Model& self, const Tensor& x, uint64_t seed) {
             return Call(current_stream(x.device())).make(devmat_model_forward, self.get(), x.get(), seed);
           })
      .def("backward", backward)
      .def("clip_gradients",
           [](const Model& self, double max_norm) {
             return call_on(self).make(devmat_model_clip_gradients, self.get(), max_norm);
           })
      .def("step",
           [](const Model& self, const Any& optimizer) {
             const devmat_optimizer settings = optimizer_of(optimizer);
             call_on(self).run(devmat_model_step, self.get(), &settings);
           })
      .def("reset_optimizer", [](const Model& self) { check(unlocked(devmat_model_reset_optimizer, self.get())); });
  m.def("loss", loss);
}

}  // namespace devmat::python
