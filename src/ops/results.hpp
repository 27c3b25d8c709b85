#pragma once

#include "core/streams/stream.hpp"
#include "core/tensor.hpp"

// An operation that takes `into` writes to that tensor and returns it, or makes a row-major one if it is null.
namespace devmat::ops {

// `*into`, once it is known to suit, or else a new tensor on the stream's device.
Tensor result_for(const Tensor* into, const Shape& shape, DType dtype, Stream& stream, const char* name = "result");

// The first element of each line along `axis`, of a tensor that is not empty.
Tensor line_starts(const Tensor& tensor, int32_t axis);

// Whether the elements along `axis` are neighbours in memory.
inline bool has_dense_lines(const Tensor& tensor, int32_t axis) {
  return tensor.shape()[axis] == 1 || tensor.strides()[axis] == 1;
}

// A copy of the same shape, for which that holds.
Tensor copy_with_dense_lines(const Tensor& tensor, int32_t axis, Stream& stream);

}  // namespace devmat::ops
