#pragma once

#include "handles.hpp"
#include "nn/model.hpp"
#include "ops/training.hpp"

struct devmat_model final {
  explicit devmat_model(devmat::Ref<devmat::nn::Model> model) noexcept : value(std::move(model)) {}
  const devmat::Ref<devmat::nn::Model> value;
};

namespace devmat::capi {

LossKind get_loss(devmat_loss_kind loss);
ops::Optimizer get_optimizer(const devmat_optimizer* optimizer);

}  // namespace devmat::capi
