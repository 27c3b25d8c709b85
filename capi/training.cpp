#include "model.hpp"
#include "nn/model_api.hpp"
#include "operations.hpp"
#include "structs.hpp"

using namespace devmat;
using namespace devmat::capi;

#define DEVMAT_X(id, name, abi, value) static_assert(DEVMAT_LOSS_##abi == value);
DEVMAT_LOSSES(DEVMAT_X)
#undef DEVMAT_X
#define DEVMAT_X(id, name, abi, value) static_assert(DEVMAT_OPTIMIZER_##abi == value);
DEVMAT_OPTIMIZERS(DEVMAT_X)
#undef DEVMAT_X

LossKind capi::get_loss(devmat_loss_kind loss) { return get_code<LossKind>(loss, "loss", "LOSS"); }

ops::Optimizer capi::get_optimizer(const devmat_optimizer* optimizer) {
  const devmat_optimizer o = get_struct(optimizer, "optimizer");
  const auto kind = get_code<OptimizerKind>(o.kind, "the optimizer's kind", "OPTIMIZER");
  return {kind, o.learning_rate, o.weight_decay, o.momentum, o.beta1, o.beta2, o.epsilon};
}

devmat_status devmat_model_forward(devmat_model* model, const devmat_tensor* x, uint64_t seed, devmat_stream* stream,
                                   devmat_tensor** out) {
  return produce(out, [&] { return nn::forward(*get(model, "model"), get(x, "x"), seed, get_optional(stream)); });
}

devmat_status devmat_loss(devmat_loss_kind loss, const devmat_tensor* output, const devmat_tensor* target,
                          devmat_stream* stream, devmat_tensor** out, devmat_tensor** gradient) {
  return guard([&] {
    if (gradient != nullptr) *gradient = nullptr;
    *non_null(out, "out") = nullptr;
    const ops::MeanLoss mean = ops::mean_loss(get_loss(loss), get(output, "output"), get(target, "target"),
                                              gradient != nullptr, get_optional(stream));
    auto value = make_ref<devmat_tensor>(mean.value);
    if (gradient != nullptr) *gradient = new devmat_tensor(*mean.gradient);
    *out = value.detach();
  });
}

devmat_status devmat_model_backward(devmat_model* model, const devmat_tensor* gradient, uint32_t flags,
                                    devmat_stream* stream, devmat_tensor** input_gradient) {
  return guard([&] {
    if (input_gradient != nullptr) *input_gradient = nullptr;
    const auto result =
        nn::backward(*get(model, "model"), get(gradient, "gradient"), get_flags(flags, DEVMAT_BACKWARD_ACCUMULATE) != 0,
                     input_gradient != nullptr, get_optional(stream));
    if (input_gradient != nullptr) *input_gradient = new devmat_tensor(*result);
  });
}

devmat_status devmat_model_clip_gradients(devmat_model* model, double max_norm, devmat_stream* stream,
                                          devmat_tensor** norm) {
  return guard([&] {
    if (norm != nullptr) *norm = nullptr;
    const Tensor result = nn::clip_gradients(*get(model, "model"), max_norm, get_optional(stream));
    if (norm != nullptr) *norm = new devmat_tensor(result);
  });
}

devmat_status devmat_optimizer_init(devmat_optimizer_kind kind, double learning_rate, size_t struct_size,
                                    devmat_optimizer* out) {
  return guard([&] {
    const auto o = ops::Optimizer::with_defaults(get_code<OptimizerKind>(kind, "kind", "OPTIMIZER"), learning_rate);
    give_struct<devmat_optimizer>(
        {0, kind, 0, o.learning_rate, o.weight_decay, o.momentum, o.beta1, o.beta2, o.epsilon}, struct_size, out);
  });
}

devmat_status devmat_model_step(devmat_model* model, const devmat_optimizer* optimizer, devmat_stream* stream) {
  return guard([&] { nn::step(*get(model, "model"), get_optimizer(optimizer), get_optional(stream)); });
}

devmat_status devmat_model_reset_optimizer(devmat_model* model) {
  return guard([&] { nn::reset_optimizer(*get(model, "model")); });
}
