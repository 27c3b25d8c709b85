#include "ops/gather.hpp"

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

Tensor gather_rows(const Tensor& tensor, const Tensor& indices, Stream* stream, const Tensor* into) {
  require_same_device(tensor, "t", indices, "indices");
  if (!is_integer(indices.dtype())) {
    fail(Status::kDType, "indices is {}, not an integer type; convert it with devmat_tensor_cast()", indices.dtype());
  }
  if (tensor.ndim() == 0) fail(Status::kShape, "t has 0 dimensions, so it has no rows");
  const int64_t rows = tensor.shape()[0];
  if (rows == 0 && indices.size() > 0) {
    fail(Status::kIndex, "t has shape {}, so it has no rows and every index is out of range", tensor.shape());
  }
  Shape shape = indices.shape();
  Strides index_strides = indices.strides();
  for (int32_t d = 1; d < tensor.ndim(); ++d) {
    shape.push_back(tensor.shape()[d]);
    index_strides.push_back(0);
  }
  Stream& on = runtime::stream_for(tensor.device(), stream);
  Tensor result = result_for(into, shape, tensor.dtype(), on);
  if (result.size() == 0) return result;

  // A copy, not new memory, so that a row which a GPU skips keeps its values.
  const Tensor to = result.overlaps(tensor) || result.overlaps(indices) ? clone(result, result.device(), &on) : result;
  on.submit(Gather{make_loop(to, line_starts(tensor, 0), indices.view(shape, index_strides)), rows, tensor.strides()[0],
                   item_size(tensor.dtype()), indices.dtype()},
            {to.write(), tensor.read(), indices.read()});
  if (to.data() != result.data()) copy(result, to, &on);
  return result;
}

}  // namespace devmat::ops
