#pragma once

#include "core/commands/packed.hpp"
#include "core/tensor.hpp"

namespace devmat {

// A weight in a float or block format, and in the layout that its device multiplies fastest. Its last dimension is the
// inputs. Copying one shares the memory.
class Packed {
 public:
  // `storage` is contiguous, and has any dtype.
  Packed(Tensor storage, const Shape& shape, WeightFormat format, Layout layout) noexcept
      : storage_(std::move(storage)), shape_(shape), format_(format), layout_(layout) {}

  const Tensor& storage() const noexcept { return storage_; }
  Device device() const noexcept { return storage_.device(); }
  const Shape& shape() const noexcept { return shape_; }
  WeightFormat format() const noexcept { return format_; }
  Layout layout() const noexcept { return layout_; }

  // With all dimensions but the last as its rows.
  PackedMatrix matrix() const noexcept { return matrix_of(storage_.data(), shape_, format_, layout_); }

  static PackedMatrix matrix_of(void* data, const Shape& shape, WeightFormat format, Layout layout) noexcept {
    int64_t rows = 1;
    for (int32_t d = 0; d + 1 < shape.size(); ++d) rows *= shape[d];
    return {data, rows, shape.back(), format, layout};
  }

 private:
  Tensor storage_;
  Shape shape_;
  WeightFormat format_;
  Layout layout_;
};

}  // namespace devmat
