#pragma once

#include <array>
#include <cstddef>

#include "core/memory/buffer.hpp"
#include "core/shape.hpp"

namespace devmat {

// A strided view of a buffer. Copying one shares the memory; constness is that of the view, not of the elements.
class Tensor {
 public:
  // The caller has checked that the elements lie within the buffer.
  Tensor(Ref<Buffer> buffer, std::byte* data, DType dtype, const Shape& shape, const Strides& strides,
         bool read_only = false) noexcept;
  // Row-major, from the start of the buffer.
  Tensor(Ref<Buffer> buffer, DType dtype, const Shape& shape) noexcept;

  // The same memory in another layout, starting `offset` elements from data().
  Tensor view(const Shape& shape, const Strides& strides, int64_t offset = 0) const noexcept {
    return {buffer_, data_ + offset * item_size(dtype_), dtype_, shape, strides, read_only_};
  }
  // Bytes [first, first + count) of a contiguous tensor, as uint8.
  // NOLINTNEXTLINE(bugprone-exception-escape): one dimension always fits
  Tensor byte_range(int64_t first, int64_t count) const noexcept {
    return {buffer_, data_ + first, DType::kUInt8, {count}, {1}, read_only_};
  }

  Buffer& buffer() const noexcept { return *buffer_; }
  Device device() const noexcept { return buffer_->device(); }
  std::byte* data() const noexcept { return data_; }
  DType dtype() const noexcept { return dtype_; }
  const Shape& shape() const noexcept { return shape_; }
  const Strides& strides() const noexcept { return strides_; }
  int32_t ndim() const noexcept { return shape_.size(); }
  int64_t size() const noexcept { return size_; }
  int64_t bytes() const noexcept { return size_ * item_size(dtype_); }
  bool read_only() const noexcept { return read_only_; }
  bool contiguous() const noexcept { return contiguous_; }

  Access read() const noexcept { return {buffer_.get(), Mode::kRead}; }
  Access write() const noexcept { return {buffer_.get(), Mode::kWrite}; }

  // These two may say yes for interleaved layouts that share no element.
  bool overlaps(const Tensor& other) const noexcept { return low_ < other.high_ && other.low_ < high_; }
  bool overlaps_itself() const noexcept { return !contiguous_ && strides_collide(); }
  // The lowest address of any element, and whether the other's elements all lie between this one's first and last.
  uintptr_t lowest() const noexcept { return low_; }
  bool spans(const Tensor& other) const noexcept { return low_ <= other.low_ && other.high_ <= high_; }
  // Whether each index names the same memory in both.
  bool same_elements(const Tensor& other) const noexcept;

 private:
  bool strides_collide() const noexcept;

  Ref<Buffer> buffer_;
  std::byte* data_;
  DType dtype_;
  bool read_only_;
  bool contiguous_;
  int64_t size_;
  uintptr_t low_;  // the elements lie in [low_, high_)
  uintptr_t high_;
  Shape shape_;
  Strides strides_;
};

// The strides that walk `tensor` as if it had `shape`. Refuses a shape that it does not broadcast to.
Strides broadcast_strides(const Tensor& tensor, const Shape& shape);

namespace detail {
void plan_loop(std::span<const Tensor* const> operands, int32_t& ndim, int64_t* shape, int64_t (*strides)[kMaxDims]);
}

// The walk over a non-empty `output`, with inputs that broadcast to its shape.
template <class... Inputs>
Loop<1 + sizeof...(Inputs)> make_loop(const Tensor& output, const Inputs&... inputs) {
  Loop<1 + sizeof...(Inputs)> loop{0, {}, {output.data(), inputs.data()...}, {}};
  detail::plan_loop(std::array{&output, &inputs...}, loop.ndim, loop.shape, loop.strides);
  return loop;
}

}  // namespace devmat
