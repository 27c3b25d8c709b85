#pragma once

#include <initializer_list>

#include "devmat/cpp/tensor.hpp"

namespace devmat {
inline namespace v1 {

// The axes of a reduction: all of them by default, or one, or a list. Axes{0, 2}.keep() leaves them with size 1.
class Axes {
 public:
  Axes() = default;
  Axes(int32_t axis) : Axes({axis}) {}
  Axes(std::initializer_list<int32_t> axes) : list_(axes), all_(false) {}
  Axes(std::vector<int32_t> axes) : list_(std::move(axes)), all_(false) {}

  Axes keep(bool keep_dims = true) const {
    Axes axes = *this;
    axes.flags_ = keep_dims ? DEVMAT_REDUCE_KEEP_DIMS : 0;
    return axes;
  }

  // As the C calls take them. An empty list must not be null, which means all.
  const int32_t* data() const noexcept {
    static constexpr int32_t kUnread = 0;
    return all_ ? nullptr : list_.empty() ? &kUnread : list_.data();
  }
  int32_t count() const noexcept { return detail::length(list_); }
  uint32_t flags() const noexcept { return flags_; }

 private:
  std::vector<int32_t> list_;
  bool all_ = true;
  uint32_t flags_ = 0;
};

inline Tensor reduce(devmat_reduce_op op, const Tensor& x, const Axes& axes = {}, const Stream& stream = {}) {
  return Tensor::from_call(devmat_reduce, op, x.handle(), axes.data(), axes.count(), axes.flags(), stream.handle());
}
inline void reduce_into(devmat_reduce_op op, const Tensor& x, const Axes& axes, const Tensor& result,
                        const Stream& stream = {}) {
  check(devmat_reduce_into(op, x.handle(), axes.data(), axes.count(), axes.flags(), result.handle(), stream.handle()));
}

struct Ranked {
  Tensor values;
  Tensor indices;
};

// `flags` is 0 or DEVMAT_TOP_K_SMALLEST.
inline Ranked top_k(const Tensor& x, int64_t k, int32_t axis = -1, uint32_t flags = 0, const Stream& stream = {}) {
  devmat_tensor* values = nullptr;
  devmat_tensor* indices = nullptr;
  check(devmat_top_k(x.handle(), k, axis, flags, stream.handle(), &values, &indices));
  return {Tensor::adopt(values), Tensor::adopt(indices)};
}
inline void top_k_into(const Tensor& x, int64_t k, int32_t axis, uint32_t flags, const Ranked& result,
                       const Stream& stream = {}) {
  check(
      devmat_top_k_into(x.handle(), k, axis, flags, result.values.handle(), result.indices.handle(), stream.handle()));
}

}  // namespace v1
}  // namespace devmat
