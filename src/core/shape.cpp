#include "core/shape.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace devmat {

Dims Dims::from(const int64_t* values, int32_t count, const char* what) {
  if (count < 0 || count > kMaxDims) refuse_count(count);
  if (values == nullptr && count > 0) fail(Status::kInvalidArgument, "{} is NULL, but its length is {}", what, count);
  Dims dims;
  dims.size_ = count;
  for (int32_t i = 0; i < count; ++i) dims.values_[i] = values[i];
  return dims;
}

void Dims::insert(int32_t at, int64_t value) {
  push_back(value);
  std::rotate(values_ + at, values_ + size_ - 1, values_ + size_);
}

void Dims::erase(int32_t at) noexcept {
  for (--size_; at < size_; ++at) values_[at] = values_[at + 1];
}

void Dims::refuse_count(int32_t count) {
  fail(Status::kShape, "a tensor has 0 to {} dimensions, not {}", kMaxDims, count);
}

std::string to_string(const Dims& dims) {
  std::string text = "(";
  for (int32_t i = 0; i < dims.size(); ++i) text += format("{}{}", i > 0 ? ", " : "", dims[i]);
  return text + (dims.size() == 1 ? ",)" : ")");
}

int64_t checked_bytes(const Shape& shape, DType dtype) {
  int64_t bytes = item_size(dtype);
  bool empty = false;
  for (const int64_t size : shape) {
    if (size < 0) fail(Status::kShape, "shape {} has a negative size", shape);
    empty |= size == 0;
    if (size > 0 && __builtin_mul_overflow(bytes, size, &bytes)) {
      fail(Status::kShape, "shape {} is too large: its size in bytes as {} overflows 63 bits", shape, dtype);
    }
  }
  return empty ? 0 : bytes;
}

Strides row_major_strides(const Shape& shape) noexcept {
  Strides strides = shape;
  int64_t step = 1;
  for (int32_t d = shape.size() - 1; d >= 0; --d) {
    strides[d] = step;
    step *= std::max<int64_t>(shape[d], 1);
  }
  return strides;
}

Shape broadcast_shapes(const Shape& a, const Shape& b) {
  const Shape& shorter = a.size() < b.size() ? a : b;
  Shape result = a.size() < b.size() ? b : a;
  for (int32_t d = 0; d < shorter.size(); ++d) {
    int64_t& size = result[result.size() - shorter.size() + d];
    if (size == 1) {
      size = shorter[d];
    } else if (shorter[d] != 1 && shorter[d] != size) {
      fail(Status::kShape, "cannot broadcast {} with {}: sizes {} and {} differ and neither is 1", a, b, size,
           shorter[d]);
    }
  }
  return result;
}

int32_t checked_axis(int64_t axis, const Shape& shape) {
  if (axis < -shape.size() || axis >= shape.size()) {
    fail(Status::kIndex, "axis {} is out of range for shape {}, which has {} dimensions", axis, shape, shape.size());
  }
  return static_cast<int32_t>(axis < 0 ? axis + shape.size() : axis);
}

}  // namespace devmat
