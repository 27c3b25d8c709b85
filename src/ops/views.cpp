#include "ops/views.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace devmat::ops {
namespace {

Shape with_inferred_size(const Tensor& tensor, const Shape& asked) {
  Shape shape = asked;
  const auto unknown = static_cast<int32_t>(std::find(shape.begin(), shape.end(), -1) - shape.begin());
  if (unknown < shape.size()) shape[unknown] = 1;
  if (std::any_of(shape.begin(), shape.end(), [](int64_t size) { return size < 0; })) {
    fail(Status::kShape, "cannot reshape to {}: only one size may be negative, and only -1", asked);
  }
  checked_bytes(shape, tensor.dtype());
  const int64_t known = element_count(shape);
  if (unknown < shape.size()) {
    if (known == 0) fail(Status::kShape, "cannot reshape to {}: -1 is ambiguous beside a size of 0", asked);
    shape[unknown] = tensor.size() / known;
  }
  if (element_count(shape) != tensor.size()) {
    fail(Status::kShape, "cannot reshape {} to {}: it has {} elements", tensor.shape(), asked, tensor.size());
  }
  return shape;
}

}  // namespace

Tensor transpose(const Tensor& tensor, int64_t axis0, int64_t axis1) {
  const int32_t a = checked_axis(axis0, tensor.shape());
  const int32_t b = checked_axis(axis1, tensor.shape());
  Shape shape = tensor.shape();
  Strides strides = tensor.strides();
  std::swap(shape[a], shape[b]);
  std::swap(strides[a], strides[b]);
  return tensor.view(shape, strides);
}

Tensor permute(const Tensor& tensor, const Dims& axes) {
  Shape shape;
  Strides strides;
  uint32_t seen = 0;
  for (const int64_t given : axes) {
    const int32_t axis = checked_axis(given, tensor.shape());
    seen |= 1U << axis;
    shape.push_back(tensor.shape()[axis]);
    strides.push_back(tensor.strides()[axis]);
  }
  if (axes.size() != tensor.ndim() || seen != (1U << tensor.ndim()) - 1) {
    fail(Status::kShape, "axes {} must name each of the {} dimensions of {} once", axes, tensor.ndim(), tensor.shape());
  }
  return tensor.view(shape, strides);
}

Tensor slice(const Tensor& tensor, int64_t axis, int64_t start, int64_t stop, int64_t step) {
  const int32_t d = checked_axis(axis, tensor.shape());
  if (step == 0) fail(Status::kInvalidArgument, "step is 0; use 1 for every element, or -1 to reverse");
  const int64_t size = tensor.shape()[d];
  const auto clamp = [&](int64_t index) {
    const int64_t before_first = step < 0 ? -1 : 0;
    return std::clamp(index < 0 ? index + size : index, before_first, size + before_first);
  };
  start = clamp(start);
  const int64_t distance = clamp(stop) - start;
  Shape shape = tensor.shape();
  Strides strides = tensor.strides();
  shape[d] = distance == 0 || (distance < 0) != (step < 0) ? 0 : (distance + (step < 0 ? 1 : -1)) / step + 1;
  const int64_t offset = element_count(shape) == 0 ? 0 : start * strides[d];
  if (shape[d] > 1) strides[d] *= step;
  return tensor.view(shape, strides, offset);
}

Tensor select(const Tensor& tensor, int64_t axis, int64_t index) {
  const int32_t d = checked_axis(axis, tensor.shape());
  const int64_t size = tensor.shape()[d];
  if (index < -size || index >= size) {
    fail(Status::kIndex, "index {} is out of range for axis {} of {}, which has size {}", index, d, tensor.shape(),
         size);
  }
  Shape shape = tensor.shape();
  Strides strides = tensor.strides();
  const int64_t offset = tensor.size() == 0 ? 0 : (index < 0 ? index + size : index) * strides[d];
  shape.erase(d);
  strides.erase(d);
  return tensor.view(shape, strides, offset);
}

Tensor broadcast_to(const Tensor& tensor, const Shape& shape) {
  checked_bytes(shape, tensor.dtype());
  return tensor.view(shape, broadcast_strides(tensor, shape));
}

std::optional<Tensor> try_reshape(const Tensor& tensor, Shape shape) {
  shape = with_inferred_size(tensor, shape);
  Strides strides = row_major_strides(shape);
  if (tensor.contiguous()) return tensor.view(shape, strides);
  // From the inside out, each new dimension must divide a run of old ones that are evenly spaced.
  int32_t old = tensor.ndim() - 1;
  int64_t left = 1;  // elements of the current run that no new dimension has taken
  int64_t step = 1;
  for (int32_t d = shape.size() - 1; d >= 0; --d) {
    for (; left % shape[d] != 0; --old) {
      if (tensor.shape()[old] == 1) continue;
      if (left == 1) step = tensor.strides()[old];
      if (tensor.strides()[old] != step * left) return std::nullopt;
      left *= tensor.shape()[old];
    }
    strides[d] = step;
    step *= shape[d];
    left /= shape[d];
  }
  return tensor.view(shape, strides);
}

Tensor reshape(const Tensor& tensor, const Shape& shape) {
  if (auto view = try_reshape(tensor, shape)) return std::move(*view);
  fail(Status::kUnsupported, "shape {} with strides {} cannot be viewed as {}; call devmat_tensor_contiguous() first",
       tensor.shape(), tensor.strides(), shape);
}

}  // namespace devmat::ops
