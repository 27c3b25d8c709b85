#include "nn/gradients.hpp"

#include <bit>

#include "core/error.hpp"
#include "ops/copy.hpp"
#include "ops/create.hpp"
#include "ops/elementwise.hpp"
#include "ops/reduce.hpp"
#include "ops/views.hpp"

namespace devmat::nn {
namespace {

// Calls f(parameter, offset) with each one's place in the packed gradients, and returns their size. Sizes with more
// factors of 2 go first, so that each is as well aligned as its rows can be, with no gaps.
template <class F>
int64_t lay_out(Network& network, F&& f) {
  constexpr int kMostFactors = 6;
  int64_t offset = 0;
  for (int factors = kMostFactors; factors >= 0; --factors) {
    network.for_each_parameter([&](Parameter& parameter) {
      if (std::min(std::countr_zero(static_cast<uint64_t>(parameter.value.size())), kMostFactors) != factors) return;
      f(parameter, offset);
      offset += parameter.value.size();
    });
  }
  return offset + kSpareElements;
}

}  // namespace

void pack_gradients(Network& network, Stream& stream) {
  const DType dtype = network.first_weighted()->state.dtype;
  bool packed = network.gradients.has_value();
  const int64_t size = lay_out(network, [&](const Parameter& parameter, int64_t offset) {
    packed = packed && parameter.gradient && &parameter.gradient->buffer() == &network.gradients->buffer() &&
             parameter.gradient->data() - network.gradients->data() == offset * item_size(dtype);
  });
  if (packed && network.gradients->size() == size) return;
  const Tensor all = ops::full({size}, 0, dtype, stream.device(), &stream);
  lay_out(network, [&](Parameter& parameter, int64_t offset) {
    const Tensor view = all.view(parameter.value.shape(), parameter.value.strides(), offset);
    if (parameter.gradient) ops::copy(view, *parameter.gradient, &stream);
    parameter.gradient = view;
  });
  network.gradients = all;
}

void require_gradients(const Network& network) {
  for (const Stage& stage : network.stages) {
    if (stage.has_parameters() && !stage.state.parameters[0].gradient) {
      fail(Status::kState, "{} has no gradient; call devmat_model_backward() first", stage.label());
    }
  }
}

Tensor clip_gradients(const Network& network, double max_norm, Stream& stream) {
  const Tensor all = ops::slice(*network.gradients, 0, 0, -kSpareElements);
  Tensor norm = ops::reduce(ReduceOp::kNorm, all, std::nullopt, false, &stream);
  const Tensor factor = ops::binary(BinaryOp::kAdd, norm, 1e-6, &stream);
  ops::binary(BinaryOp::kDivide, max_norm, factor, &stream, &factor);
  ops::binary(BinaryOp::kMinimum, factor, 1.0, &stream, &factor);
  ops::binary(BinaryOp::kMultiply, all, factor, &stream, &all);
  return norm;
}

void reset_optimizer(Network& network) noexcept {
  for (Stage& stage : network.stages) {
    stage.state.optimizer.reset();
    stage.state.steps = 0;
  }
  network.for_each_parameter([](Parameter& parameter) { parameter.moments.clear(); });
}

void prepare_optimizer(Network& network, const ops::Optimizer& optimizer, Stream& stream) {
  for (Stage& stage : network.stages) {
    LayerState& state = stage.state;
    if (state.parameters.empty()) continue;
    if (state.optimizer == optimizer.kind && state.parameters[0].moments.size() == optimizer.moments()) continue;
    state.optimizer = optimizer.kind;
    state.steps = 0;
    for (Parameter& parameter : state.parameters) {
      parameter.moments.clear();
      while (parameter.moments.size() < optimizer.moments()) {
        parameter.moments.push_back(ops::full(parameter.value.shape(), 0, state.dtype, state.device, &stream));
      }
    }
  }
}

void step(Network& network, const ops::Optimizer& optimizer, Stream& stream) {
  for (Stage& stage : network.stages) {
    if (stage.has_parameters()) ++stage.state.steps;
    for (const Parameter& parameter : stage.state.parameters) {
      ops::update(optimizer, stage.state.steps, parameter.value, *parameter.gradient, parameter.moments, nullptr,
                  stream);
    }
  }
}

void step_if_finite(Network& network, const ops::Optimizer& optimizer, const Tensor& gate, const Tensor& taken,
                    Stream& stream) {
  for (const bool trial : {true, false}) {
    ops::Gate use{gate, trial, trial ? nullptr : &taken};
    for (Stage& stage : network.stages) {
      for (const Parameter& parameter : stage.state.parameters) {
        ops::update(optimizer, stage.state.steps + 1, parameter.value, *parameter.gradient, parameter.moments, &use,
                    stream);
        use.taken = nullptr;
      }
      if (!trial && stage.has_parameters()) ++stage.state.steps;
    }
  }
}

}  // namespace devmat::nn
