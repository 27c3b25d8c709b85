#include "core/tensor.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/error.hpp"

namespace devmat {
namespace {

// The dimensions longer than 1, from the largest stride to the smallest; equal ones keep their order.
Dims by_falling_stride(const Shape& shape, const Strides& strides) {
  Dims order;
  for (int32_t d = 0; d < shape.size(); ++d) {
    if (shape[d] == 1) continue;
    int32_t at = order.size();
    while (at > 0 && std::abs(strides[static_cast<int32_t>(order[at - 1])]) < std::abs(strides[d])) --at;
    order.insert(at, d);
  }
  return order;
}

}  // namespace

Tensor::Tensor(Ref<Buffer> buffer, std::byte* data, DType dtype, const Shape& shape, const Strides& strides,
               bool read_only) noexcept
    : buffer_(std::move(buffer)),
      data_(data),
      dtype_(dtype),
      read_only_(read_only),
      contiguous_(true),
      size_(element_count(shape)),
      low_(0),
      high_(0),
      shape_(shape),
      strides_(strides) {
  if (size_ == 0) return;
  const int64_t item = item_size(dtype);
  low_ = reinterpret_cast<uintptr_t>(data);
  high_ = low_ + item;
  int64_t step = 1;
  for (int32_t d = shape.size() - 1; d >= 0; --d) {
    if (shape[d] == 1) continue;
    contiguous_ &= strides[d] == step;
    step *= shape[d];
    (strides[d] < 0 ? low_ : high_) += (shape[d] - 1) * strides[d] * item;
  }
}

Tensor::Tensor(Ref<Buffer> buffer, DType dtype, const Shape& shape) noexcept
    : buffer_(std::move(buffer)),
      data_(buffer_->data()),
      dtype_(dtype),
      read_only_(false),
      contiguous_(true),
      size_(element_count(shape)),
      low_(size_ == 0 ? 0 : reinterpret_cast<uintptr_t>(data_)),
      high_(low_ + bytes()),
      shape_(shape),
      strides_(row_major_strides(shape)) {}

bool Tensor::same_elements(const Tensor& other) const noexcept {
  if (data_ != other.data_ || item_size(dtype_) != item_size(other.dtype_) || shape_ != other.shape_) return false;
  for (int32_t d = 0; d < ndim(); ++d) {
    if (shape_[d] > 1 && strides_[d] != other.strides_[d]) return false;
  }
  return true;
}

bool Tensor::strides_collide() const noexcept {
  // The usual matrices, for which a tiny product cannot afford the loop.
  if (ndim() == 2 &&
      ((strides_[0] == 1 && strides_[1] >= shape_[0]) || (strides_[1] == 1 && strides_[0] >= shape_[1]))) {
    return false;
  }
  // Each stride must clear all that the smaller ones span.
  for (int32_t d = 0; d < ndim(); ++d) {
    if (shape_[d] == 1) continue;
    const int64_t stride = std::abs(strides_[d]);
    int64_t span = 0;
    for (int32_t other = 0; other < ndim(); ++other) {
      if (other == d || shape_[other] == 1 || std::abs(strides_[other]) > stride) continue;
      span += (shape_[other] - 1) * std::abs(strides_[other]);
    }
    if (stride <= span) return true;
  }
  return false;
}

Strides broadcast_strides(const Tensor& tensor, const Shape& shape) {
  const int32_t added = shape.size() - tensor.ndim();
  Strides strides = shape;
  bool fits = added >= 0;
  for (int32_t d = 0; fits && d < shape.size(); ++d) {
    const int64_t size = d < added ? 1 : tensor.shape()[d - added];
    fits = size == shape[d] || size == 1;
    strides[d] = size == 1 ? 0 : tensor.strides()[d - added];
  }
  if (!fits) fail(Status::kShape, "cannot broadcast {} to {}", tensor.shape(), shape);
  return strides;
}

void detail::plan_loop(std::span<const Tensor* const> operands, int32_t& ndim, int64_t* shape,
                       int64_t (*strides)[kMaxDims]) {
  const Tensor& output = *operands[0];
  const auto flat = [&](const Tensor* t) { return t->contiguous() && t->shape() == output.shape(); };
  const bool all_flat = std::all_of(operands.begin(), operands.end(), flat);
  const Dims order = all_flat ? Dims() : by_falling_stride(output.shape(), output.strides());
  if (order.empty()) {
    ndim = 1;
    shape[0] = output.size();
    for (size_t i = 0; i < operands.size(); ++i) strides[i][0] = 1;
    return;
  }
  for (size_t i = 0; i < operands.size(); ++i) {
    const Strides own = broadcast_strides(*operands[i], output.shape());
    for (int32_t d = 0; d < order.size(); ++d) strides[i][d] = own[static_cast<int32_t>(order[d])];
  }
  ndim = 0;
  for (int32_t d = 0; d < order.size(); ++d) {
    const int64_t size = output.shape()[static_cast<int32_t>(order[d])];
    bool merges = ndim > 0;
    for (size_t i = 0; merges && i < operands.size(); ++i) merges = strides[i][ndim - 1] == strides[i][d] * size;
    if (!merges) shape[ndim++] = 1;
    shape[ndim - 1] *= size;
    for (size_t i = 0; i < operands.size(); ++i) strides[i][ndim - 1] = strides[i][d];
  }
}

}  // namespace devmat
