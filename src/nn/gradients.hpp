#pragma once

#include "nn/network.hpp"
#include "ops/training.hpp"

// What is done with all of a network's gradients at once. The network must be trainable().
namespace devmat::nn {

// Spare elements after the gradients, so that a batch's loss and accuracy can travel in the same all-reduce.
inline constexpr int64_t kSpareElements = 2;

// Makes the gradients views of network.gradients, with the values that they had, or zeros.
void pack_gradients(Network& network, Stream& stream);

// Refuses a network in which some parameter has had no backward pass.
void require_gradients(const Network& network);

// Of packed gradients. Returns the norm that they had.
Tensor clip_gradients(const Network& network, double max_norm, Stream& stream);

void reset_optimizer(Network& network) noexcept;

// Gives each parameter the moments that the optimiser needs.
void prepare_optimizer(Network& network, const ops::Optimizer& optimizer, Stream& stream);

// On a prepared network.
void step(Network& network, const ops::Optimizer& optimizer, Stream& stream);

// The same, for all parameters or none: see ops::Gate. The network counts the step either way, and `taken` only if it
// was taken.
void step_if_finite(Network& network, const ops::Optimizer& optimizer, const Tensor& gate, const Tensor& taken,
                    Stream& stream);

}  // namespace devmat::nn
