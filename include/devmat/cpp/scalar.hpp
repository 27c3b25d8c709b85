#pragma once

#include <type_traits>

#include "devmat/cpp/dtype.hpp"
#include "devmat/cpp/error.hpp"

namespace devmat {
inline namespace v1 {

// A number on its way to a C call, which takes a double. It remembers whether it was an integer.
class Scalar {
 public:
  template <class T, std::enable_if_t<std::is_convertible_v<T, double>, int> = 0>
  Scalar(T number) : value_(static_cast<double>(number)) {
    if constexpr (std::is_integral_v<T>) {
      dtype_ = std::is_same_v<T, bool> ? DType::boolean : DType::int64;
      constexpr double kPastInt64 = 9223372036854775808.0;
      rounded_ = value_ >= (std::is_signed_v<T> ? 1 : 2) * kPastInt64 || static_cast<T>(value_) != number;
    }
  }

  // What a tensor of it is by default: int64, bool or float32.
  DType dtype() const noexcept { return dtype_; }

  // For use with that dtype. Refuses an integer whose last digits would silently change.
  double as(DType dtype) const {
    if (rounded_ && (dtype == DType::int64 || dtype == DType::uint64)) {
      throw Error(DEVMAT_ERROR_DTYPE, "the integer near " + std::to_string(value_) +
                                          " has more than a scalar's 53 bits; pass tensor<int64_t>({value}, {})");
    }
    return value_;
  }

 private:
  double value_;
  DType dtype_ = DType::float32;
  bool rounded_ = false;
};

}  // namespace v1
}  // namespace devmat
