#pragma once

#include <cstdint>
#include <type_traits>

#include "core/math/half.hpp"

// X(enumerator, C++ type, name, ABI suffix, ABI value). Kernels include this file, so it stays free of heavy headers.
#define DEVMAT_FLOAT_DTYPES(X)              \
  X(kFloat32, float, float32, FLOAT32, 1)   \
  X(kFloat64, double, float64, FLOAT64, 2)  \
  X(kFloat16, Float16, float16, FLOAT16, 3) \
  X(kBFloat16, BFloat16, bfloat16, BFLOAT16, 4)
#define DEVMAT_INTEGER_DTYPES(X)           \
  X(kInt8, int8_t, int8, INT8, 5)          \
  X(kInt16, int16_t, int16, INT16, 6)      \
  X(kInt32, int32_t, int32, INT32, 7)      \
  X(kInt64, int64_t, int64, INT64, 8)      \
  X(kUInt8, uint8_t, uint8, UINT8, 9)      \
  X(kUInt16, uint16_t, uint16, UINT16, 10) \
  X(kUInt32, uint32_t, uint32, UINT32, 11) \
  X(kUInt64, uint64_t, uint64, UINT64, 12)
#define DEVMAT_DTYPES(X) DEVMAT_FLOAT_DTYPES(X) DEVMAT_INTEGER_DTYPES(X) X(kBool, Bool, bool, BOOL, 13)

namespace devmat {

enum class DType : int32_t {
#define DEVMAT_X(id, T, name, abi, value) id = value,
  DEVMAT_DTYPES(DEVMAT_X)
#undef DEVMAT_X
};

inline constexpr DType kAllDTypes[] = {
#define DEVMAT_X(id, ...) DType::id,
    DEVMAT_DTYPES(DEVMAT_X)
#undef DEVMAT_X
};

template <class T>
inline constexpr DType kDTypeOf{};
#define DEVMAT_X(id, T, ...) \
  template <>                \
  inline constexpr DType kDTypeOf<T> = DType::id;
DEVMAT_DTYPES(DEVMAT_X)
#undef DEVMAT_X

template <class T>
inline constexpr bool kIsHalf = std::is_same_v<T, Float16> || std::is_same_v<T, BFloat16>;
template <class T>
inline constexpr bool kIsFloat = kIsHalf<T> || std::is_floating_point_v<T>;

// The type that arithmetic on a stored T is done in.
template <class T>
using Compute = std::conditional_t<kIsHalf<T>, float, std::conditional_t<std::is_same_v<T, Bool>, bool, T>>;

// Calls f(T{}) with the dtype's C++ type. The dtype must be valid: the ABI checks that on entry.
template <class F>
DEVMAT_HOST_DEVICE decltype(auto) visit_dtype(DType dtype, F&& f) {
  switch (dtype) {
#define DEVMAT_X(id, T, ...) \
  case DType::id: return f(T{});
    DEVMAT_DTYPES(DEVMAT_X)
#undef DEVMAT_X
  }
  __builtin_unreachable();
}

// The same for a dtype that is known to be a float type.
template <class F>
DEVMAT_HOST_DEVICE decltype(auto) visit_float_dtype(DType dtype, F&& f) {
  switch (dtype) {
#define DEVMAT_X(id, T, ...) \
  case DType::id: return f(T{});
    DEVMAT_FLOAT_DTYPES(DEVMAT_X)
#undef DEVMAT_X
    default: __builtin_unreachable();
  }
}

// Calls f(T{}) with the unsigned integer of `bytes` bytes, for code that only moves elements.
template <class F>
DEVMAT_HOST_DEVICE void visit_word(int32_t bytes, F&& f) {
  switch (bytes) {
    case 1: return f(uint8_t{});
    case 2: return f(uint16_t{});
    case 4: return f(uint32_t{});
    default: return f(uint64_t{});
  }
}

// Bytes per element; 0 for a value that is no dtype.
DEVMAT_HOST_DEVICE constexpr int32_t item_size(DType dtype) {
  switch (dtype) {
#define DEVMAT_X(id, T, ...) \
  case DType::id: return sizeof(T);
    DEVMAT_DTYPES(DEVMAT_X)
#undef DEVMAT_X
  }
  return 0;
}

// The dtype's name; null for a value that is no dtype.
constexpr const char* to_string(DType dtype) {
  switch (dtype) {
#define DEVMAT_X(id, T, name, ...) \
  case DType::id: return #name;
    DEVMAT_DTYPES(DEVMAT_X)
#undef DEVMAT_X
  }
  return nullptr;
}

DEVMAT_HOST_DEVICE constexpr bool is_half(DType dtype) { return dtype == DType::kFloat16 || dtype == DType::kBFloat16; }
DEVMAT_HOST_DEVICE constexpr bool is_float(DType dtype) {
  return dtype == DType::kFloat32 || dtype == DType::kFloat64 || is_half(dtype);
}
DEVMAT_HOST_DEVICE constexpr bool is_integer(DType dtype) { return !is_float(dtype) && dtype != DType::kBool; }

}  // namespace devmat
