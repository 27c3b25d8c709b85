#pragma once

#include <optional>

#include "ops/results.hpp"

namespace devmat::ops {

// The mask and the length may be null.
Tensor attention(const Tensor& q, const Tensor& k, const Tensor& v, const Tensor* mask, const Tensor* length,
                 double scale, bool causal, Stream* stream, const Tensor* into = nullptr);

// What the checks leave for either form. Each tensor is (batch..., key heads, group size, rows, columns), with a size
// of 1 where it is shared. The result is not empty and overlaps nothing, and there is a key.
struct AttentionOperands {
  Tensor result;
  Tensor q;
  Tensor k;
  Tensor v;
  std::optional<Tensor> mask;
  std::optional<Tensor> length;
  double scale;
  bool causal;
};

// From products and a softmax, a bounded number of queries at a time.
void composed_attention(const AttentionOperands& operands, Stream& stream);

}  // namespace devmat::ops
