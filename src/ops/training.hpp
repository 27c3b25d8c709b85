#pragma once

#include <optional>
#include <span>

#include "core/streams/stream.hpp"
#include "core/tensor.hpp"

// Losses and optimiser steps.
namespace devmat::ops {

// Refuses an output and a target that the loss cannot compare. It needs no tensors, so it can run before any work.
void check_loss(LossKind kind, const Shape& output, DType output_dtype, const Shape& target, DType target_dtype);

struct Scores {
  Tensor rows;  // (2, rows): each row's loss, then whether it was classified correctly
  std::optional<Tensor> gradient;
};

// If there is a `scale`, also the gradient of `scale` times the sum of the rows' losses.
Scores score(LossKind kind, const Tensor& output, const Tensor& target, std::optional<double> scale, Stream& stream);

struct MeanLoss {
  Tensor value;
  std::optional<Tensor> gradient;
};

MeanLoss mean_loss(LossKind kind, const Tensor& output, const Tensor& target, bool with_gradient, Stream* stream);

struct Optimizer {
  OptimizerKind kind;
  double learning_rate;
  double weight_decay;
  double momentum;
  double beta1;
  double beta2;
  double epsilon;

  // PyTorch's.
  static Optimizer with_defaults(OptimizerKind kind, double learning_rate) noexcept;

  // Refuses settings that make no sense.
  void check() const;
  // How many tensors of state each parameter needs.
  size_t moments() const noexcept { return kind != OptimizerKind::kSgd ? 2 : momentum != 0 ? 1 : 0; }

  bool operator==(const Optimizer&) const = default;
};

// Keeps a bad step from being taken, with no read-back.
struct Gate {
  const Tensor& state;  // float64: nothing changes unless its first two elements are finite
  bool trial;           // change nothing, but make the second NaN if the step would leave a value that is not finite
  const Tensor* taken;  // if not null, an int64 that counts the step if it is taken
};

// Step number `step`, from 1, on contiguous tensors. The gate may be null.
void update(const Optimizer& optimizer, int64_t step, const Tensor& value, const Tensor& gradient,
            std::span<const Tensor> moments, const Gate* gate, Stream& stream);

}  // namespace devmat::ops
