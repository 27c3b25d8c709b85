#pragma once

#include <ostream>
#include <type_traits>

#include "devmat/devmat.h"

namespace devmat {
inline namespace v1 {

enum class DType : devmat_dtype {
  float32 = DEVMAT_FLOAT32,
  float64 = DEVMAT_FLOAT64,
  float16 = DEVMAT_FLOAT16,
  bfloat16 = DEVMAT_BFLOAT16,
  int8 = DEVMAT_INT8,
  int16 = DEVMAT_INT16,
  int32 = DEVMAT_INT32,
  int64 = DEVMAT_INT64,
  uint8 = DEVMAT_UINT8,
  uint16 = DEVMAT_UINT16,
  uint32 = DEVMAT_UINT32,
  uint64 = DEVMAT_UINT64,
  boolean = DEVMAT_BOOL,
};

constexpr devmat_dtype code(DType dtype) noexcept { return static_cast<devmat_dtype>(dtype); }
inline const char* name(DType dtype) noexcept { return devmat_dtype_name(code(dtype)); }
inline size_t item_size(DType dtype) noexcept { return devmat_dtype_size(code(dtype)); }
inline std::ostream& operator<<(std::ostream& out, DType dtype) { return out << name(dtype); }

// The dtype of a C++ type. C++17 has no half types: use the calls that take bytes for those.
template <class T>
constexpr DType dtype_of() noexcept {
  static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8, "devmat has no dtype for this type");
  if constexpr (std::is_same_v<T, bool>) {
    return DType::boolean;
  } else if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? DType::float32 : DType::float64;
  } else {
    constexpr int doublings = sizeof(T) == 8 ? 3 : sizeof(T) / 2;
    return static_cast<DType>((std::is_signed_v<T> ? DEVMAT_INT8 : DEVMAT_UINT8) + doublings);
  }
}

}  // namespace v1
}  // namespace devmat
