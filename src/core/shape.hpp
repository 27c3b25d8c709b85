#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>

#include "core/commands/loop.hpp"
#include "core/dtype.hpp"

namespace devmat {

// Up to kMaxDims sizes, strides or axes, held in place.
class Dims {
 public:
  Dims() = default;
  Dims(std::initializer_list<int64_t> values) {
    for (const int64_t value : values) push_back(value);
  }
  // Reads a caller's array, which `what` names in errors.
  static Dims from(const int64_t* values, int32_t count, const char* what);

  int32_t size() const noexcept { return size_; }
  bool empty() const noexcept { return size_ == 0; }
  int64_t& operator[](int32_t i) noexcept { return values_[i]; }
  int64_t operator[](int32_t i) const noexcept { return values_[i]; }
  int64_t back() const noexcept { return values_[size_ - 1]; }
  const int64_t* begin() const noexcept { return values_; }
  const int64_t* end() const noexcept { return values_ + size_; }

  void push_back(int64_t value) {
    if (size_ == kMaxDims) refuse_count(size_ + 1);
    values_[size_++] = value;
  }
  void insert(int32_t at, int64_t value);
  void erase(int32_t at) noexcept;
  Dims first(int32_t count) const noexcept {
    Dims result = *this;
    result.size_ = count;
    return result;
  }

  bool operator==(const Dims& other) const noexcept {
    if (size_ != other.size_) return false;
    for (int32_t i = 0; i < size_; ++i) {
      if (values_[i] != other.values_[i]) return false;
    }
    return true;
  }

 private:
  [[noreturn]] static void refuse_count(int32_t count);

  int32_t size_ = 0;
  int64_t values_[kMaxDims] = {};
};

using Shape = Dims;
using Strides = Dims;

// As NumPy writes it: "()", "(3,)", "(2, 3)".
std::string to_string(const Dims& dims);

// The bytes of a row-major tensor. Refuses negative sizes, and sizes whose product overflows even if another is 0.
int64_t checked_bytes(const Shape& shape, DType dtype);

// For a shape that has been checked.
inline int64_t element_count(const Shape& shape) noexcept {
  int64_t count = 1;
  for (const int64_t size : shape) count *= size;
  return count;
}

Strides row_major_strides(const Shape& shape) noexcept;

// NumPy's broadcasting.
Shape broadcast_shapes(const Shape& a, const Shape& b);

// An axis in [0, ndim); a negative one counts from the end.
int32_t checked_axis(int64_t axis, const Shape& shape);

}  // namespace devmat
