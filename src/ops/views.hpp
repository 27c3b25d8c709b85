#pragma once

#include <optional>

#include "core/tensor.hpp"

// Other layouts of the same memory. Negative axes and indices count from the end.
namespace devmat::ops {

Tensor transpose(const Tensor& tensor, int64_t axis0, int64_t axis1);
Tensor permute(const Tensor& tensor, const Dims& axes);
// As Python's start:stop:step.
Tensor slice(const Tensor& tensor, int64_t axis, int64_t start, int64_t stop, int64_t step = 1);
// Drops the axis.
Tensor select(const Tensor& tensor, int64_t axis, int64_t index);
Tensor broadcast_to(const Tensor& tensor, const Shape& shape);

// One size may be -1. Nothing if the strides do not allow a view.
std::optional<Tensor> try_reshape(const Tensor& tensor, Shape shape);
Tensor reshape(const Tensor& tensor, const Shape& shape);

}  // namespace devmat::ops
