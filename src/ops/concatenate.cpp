#include "ops/concatenate.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "ops/checks.hpp"
#include "ops/copy.hpp"
#include "ops/views.hpp"
#include "runtime/streams.hpp"

namespace devmat::ops {
namespace {

Shape joined_shape(std::span<const Tensor* const> tensors, int32_t axis) {
  const Tensor& first = *tensors[0];
  Shape shape = first.shape();
  for (size_t i = 1; i < tensors.size(); ++i) {
    const Tensor& next = *tensors[i];
    if (next.device() != first.device() || next.dtype() != first.dtype()) {
      const std::string name = format("tensors[{}]", i);
      require_same_device(first, "tensors[0]", next, name.c_str());
      require_same_dtype(first, "tensors[0]", next, name.c_str());
    }
    Shape others = next.shape();
    if (others.size() == shape.size()) others[axis] = shape[axis];
    if (others != shape) {
      fail(Status::kShape, "tensors[0] has shape {} but tensors[{}] has {}; they may differ only along axis {}",
           first.shape(), i, next.shape(), axis);
    }
    if (__builtin_add_overflow(shape[axis], next.shape()[axis], &shape[axis])) {
      fail(Status::kShape, "the sizes along axis {} add up to more than 63 bits hold", axis);
    }
  }
  return shape;
}

}  // namespace

Tensor concatenate(std::span<const Tensor* const> tensors, int64_t given_axis, Stream* stream, const Tensor* into) {
  if (tensors.empty()) fail(Status::kInvalidArgument, "there are no tensors to join; pass at least one");
  const Tensor& first = *tensors[0];
  const int32_t axis = checked_axis(given_axis, first.shape());
  const Shape shape = joined_shape(tensors, axis);
  Stream& on = runtime::stream_for(first.device(), stream);
  Tensor result = result_for(into, shape, first.dtype(), on);
  if (std::any_of(tensors.begin(), tensors.end(), [&](const Tensor* part) { return part->overlaps(result); })) {
    copy(result, concatenate(tensors, axis, &on), &on);
    return result;
  }
  int64_t at = 0;
  for (const Tensor* part : tensors) {
    const int64_t end = at + part->shape()[axis];
    copy(slice(result, axis, at, end), *part, &on);
    at = end;
  }
  return result;
}

}  // namespace devmat::ops
