#pragma once

#include <optional>

#include "ops/results.hpp"

namespace devmat::ops {

// Over all axes if none are given; an empty list reduces none.
Tensor reduce(ReduceOp op, const Tensor& x, const std::optional<Dims>& axes, bool keep_dims, Stream* stream,
              const Tensor* into = nullptr);

Tensor softmax(const Tensor& x, int64_t axis, Stream* stream, const Tensor* into = nullptr);
Tensor log_softmax(const Tensor& x, int64_t axis, Stream* stream, const Tensor* into = nullptr);

Tensor cumulative_sum(const Tensor& x, int64_t axis, Stream* stream, const Tensor* into = nullptr);

}  // namespace devmat::ops
