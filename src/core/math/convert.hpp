#pragma once

#include <limits>

#include "core/dtype.hpp"

namespace devmat {

// One element of a cast. C++ leaves a float outside an integer's range undefined, and processors differ over it.
template <class To, class From>
DEVMAT_HOST_DEVICE To convert(From from) {
  using Value = Compute<From>;
  const auto x = static_cast<Value>(from);
  if constexpr (std::is_same_v<To, Bool>) {
    return Bool(x != 0);
  } else if constexpr (kIsHalf<To> && (std::is_same_v<Value, float> || sizeof(Value) < sizeof(float))) {
    return To(static_cast<float>(x));
  } else if constexpr (kIsHalf<To>) {
    return To(narrow_to_odd(static_cast<double>(x)));
  } else if constexpr (kIsFloat<From> && !kIsFloat<To>) {
    constexpr To kLeast = std::numeric_limits<To>::min();
    constexpr To kMost = std::numeric_limits<To>::max();
    constexpr auto kPastMost = 2 * static_cast<Value>((kMost >> 1) + 1);
    if (x >= kPastMost) return kMost;
    if (x > static_cast<Value>(kLeast)) return static_cast<To>(x);
    return x < 0 ? kLeast : To{0};
  } else {
    return static_cast<To>(x);  // NOLINT(bugprone-signed-char-misuse): int8 is a number
  }
}

// An element of an integer dtype. A uint64 stops at the largest int64, so that it never passes for a negative number.
DEVMAT_HOST_DEVICE int64_t integer_at(const void* data, DType dtype, int64_t offset) {
  return visit_dtype(dtype, [&](auto item) -> int64_t {
    using Integer = decltype(item);
    if constexpr (std::is_integral_v<Integer>) {
      const auto value = convert<int64_t>(static_cast<const Integer*>(data)[offset]);
      return std::is_unsigned_v<Integer> && value < 0 ? INT64_MAX : value;
    } else {
      return 0;
    }
  });
}

// One of four types that hold every T exactly. Code that is too large to compile for each dtype works in these.
template <class T>
using Work =
    std::conditional_t<kIsFloat<T>, Compute<T>, std::conditional_t<std::is_same_v<T, uint64_t>, uint64_t, int64_t>>;

DEVMAT_HOST_DEVICE constexpr DType work_dtype(DType dtype) {
  if (is_float(dtype)) return is_half(dtype) ? DType::kFloat32 : dtype;
  return dtype == DType::kUInt64 ? dtype : DType::kInt64;
}

// Calls f(T{}) with the type that a dtype is worked in.
template <class F>
DEVMAT_HOST_DEVICE decltype(auto) visit_work_type(DType dtype, F&& f) {
  switch (work_dtype(dtype)) {
    case DType::kFloat32: return f(float{});
    case DType::kFloat64: return f(double{});
    case DType::kUInt64: return f(uint64_t{});
    default: return f(int64_t{});
  }
}

}  // namespace devmat
