#include "ops/training.hpp"

#include <cmath>

#include "core/error.hpp"
#include "ops/checks.hpp"
#include "ops/copy.hpp"
#include "ops/create.hpp"
#include "ops/layers.hpp"
#include "ops/reduce.hpp"
#include "ops/views.hpp"
#include "runtime/streams.hpp"

namespace devmat::ops {
namespace {

void require_setting(const char* name, double value, bool valid, const char* rule) {
  if (!valid || !std::isfinite(value)) fail(Status::kInvalidArgument, "{} is {}; it must be {}", name, value, rule);
}

}  // namespace

void check_loss(LossKind kind, const Shape& output, DType output_dtype, const Shape& target, DType target_dtype) {
  require_trainable(output_dtype, "the output");
  if (kind == LossKind::kMse) {
    if (target_dtype != output_dtype) {
      fail(Status::kDType, "the output is {} but the target is {}; convert one with devmat_tensor_cast()", output_dtype,
           target_dtype);
    }
    if (target != output) {
      fail(Status::kShape,
           "the output is {} but the target is {}; the squared error does not broadcast, so reshape the target", output,
           target);
    }
  } else {
    if (!is_integer(target_dtype)) {
      fail(Status::kDType,
           "the target is {}, but cross-entropy takes labels of an integer dtype; convert it with devmat_tensor_cast()",
           target_dtype);
    }
    if (output.size() != 2 || target != output.first(1)) {
      fail(Status::kShape,
           "the output is {} and the target is {}, but cross-entropy takes logits (rows, classes) and labels (rows,)",
           output, target);
    }
  }
  if (element_count(output) == 0) fail(Status::kShape, "the output is {}, and no elements have no mean loss", output);
}

Scores score(LossKind kind, const Tensor& output, const Tensor& target, std::optional<double> scale, Stream& stream) {
  require_same_device(output, "the output", target, "the target");
  check_loss(kind, output.shape(), output.dtype(), target.shape(), target.dtype());
  const int64_t rows = output.ndim() > 0 ? output.shape()[0] : 1;
  const Tensor x = contiguous(output, &stream);
  const Tensor wanted = contiguous(target, &stream);
  Scores scores{empty({2, rows}, x.dtype(), stream), std::nullopt};
  if (scale) scores.gradient = empty(x.shape(), x.dtype(), stream);
  stream.submit(Loss{scores.rows.data(), scale ? scores.gradient->data() : nullptr, x.data(), wanted.data(), rows,
                     x.size() / rows, scale.value_or(0), kind, x.dtype(), wanted.dtype(), nullptr},
                {scores.rows.write(), scores.gradient.value_or(scores.rows).write(), x.read(), wanted.read()});
  return scores;
}

MeanLoss mean_loss(LossKind kind, const Tensor& output, const Tensor& target, bool with_gradient, Stream* stream) {
  Stream& on = runtime::stream_for(output.device(), stream);
  std::optional<double> scale;
  if (with_gradient) scale = output.ndim() > 0 ? 1 / static_cast<double>(output.shape()[0]) : 1;
  Scores scores = score(kind, output, target, scale, on);
  return {reduce(ReduceOp::kMean, select(scores.rows, 0, 0), std::nullopt, false, &on), std::move(scores.gradient)};
}

Optimizer Optimizer::with_defaults(OptimizerKind kind, double learning_rate) noexcept {
  return {kind, learning_rate, kind == OptimizerKind::kAdamW ? 0.01 : 0, 0, 0.9, 0.999, 1e-8};
}

void Optimizer::check() const {
  require_setting("learning_rate", learning_rate, learning_rate >= 0, "0 or more");
  require_setting("weight_decay", weight_decay, weight_decay >= 0, "0 or more");
  if (kind == OptimizerKind::kSgd) return require_setting("momentum", momentum, momentum >= 0, "0 or more");
  require_setting("beta1", beta1, beta1 >= 0 && beta1 < 1, "at least 0 and below 1, such as 0.9");
  require_setting("beta2", beta2, beta2 >= 0 && beta2 < 1, "at least 0 and below 1, such as 0.999");
  require_setting("epsilon", epsilon, epsilon > 0, "above 0, such as 1e-8");
}

void update(const Optimizer& optimizer, int64_t step, const Tensor& value, const Tensor& gradient,
            std::span<const Tensor> moments, const Gate* gate, Stream& stream) {
  require_trainable(value.dtype(), "the parameter");
  const Tensor& first = !moments.empty() ? moments.front() : value;
  const Tensor& second = moments.size() > 1 ? moments.back() : value;
  for (const Tensor* operand : {&value, &gradient, &first, &second}) {
    if (operand->device() != stream.device() || operand->dtype() != value.dtype() ||
        operand->shape() != value.shape() || !operand->contiguous() || moments.size() != optimizer.moments()) {
      fail(Status::kInternal, "the optimiser's state does not match a parameter of shape {}", value.shape());
    }
  }
  const Tensor* taken = gate != nullptr ? gate->taken : nullptr;
  Update command{value.data(),
                 gradient.data(),
                 !moments.empty() ? first.data() : nullptr,
                 moments.size() > 1 ? second.data() : nullptr,
                 gate != nullptr ? reinterpret_cast<double*>(gate->state.data()) : nullptr,
                 taken != nullptr ? reinterpret_cast<int64_t*>(taken->data()) : nullptr,
                 value.size(),
                 value.dtype(),
                 gate != nullptr && gate->trial,
                 1,
                 optimizer.weight_decay,
                 optimizer.learning_rate,
                 optimizer.momentum,
                 optimizer.beta2,
                 1,
                 optimizer.epsilon};
  if (optimizer.kind != OptimizerKind::kSgd) {
    command.beta1 = optimizer.beta1;
    command.rate /= 1 - std::pow(optimizer.beta1, static_cast<double>(step));
    command.second_correction = 1 / std::sqrt(1 - std::pow(optimizer.beta2, static_cast<double>(step)));
  }
  if (optimizer.kind == OptimizerKind::kAdamW) {
    command.shrink = 1 - optimizer.learning_rate * std::exchange(command.decay, 0);
  }
  stream.submit(command,
                {value.write(), first.write(), second.write(), gradient.read(),
                 (gate != nullptr ? gate->state : value).write(), (taken != nullptr ? *taken : value).write()});
}

}  // namespace devmat::ops
