#pragma once

#include "core/dtype.hpp"

// X(enumerator, name, ABI suffix, GGUF's type number, weights in a block, bytes in a block). blocks.hpp has the fields.
#define DEVMAT_BLOCK_FORMATS(X)      \
  X(kQ4_0, q4_0, Q4_0, 2, 32, 18)    \
  X(kQ5_0, q5_0, Q5_0, 6, 32, 22)    \
  X(kQ5_1, q5_1, Q5_1, 7, 32, 24)    \
  X(kQ8_0, q8_0, Q8_0, 8, 32, 34)    \
  X(kQ4_K, q4_k, Q4_K, 12, 256, 144) \
  X(kQ5_K, q5_k, Q5_K, 13, 256, 176) \
  X(kQ6_K, q6_k, Q6_K, 14, 256, 210)

namespace devmat {

inline constexpr int32_t kBlockFormatBase = 100;

// How a packed weight's values are stored. A float format has its dtype's value, and a block of one weight.
enum class WeightFormat : int32_t {
#define DEVMAT_X(id, T, name, abi, value) id = value,
  DEVMAT_FLOAT_DTYPES(DEVMAT_X)
#undef DEVMAT_X
#define DEVMAT_X(id, name, abi, gguf, ...) id = kBlockFormatBase + gguf,
      DEVMAT_BLOCK_FORMATS(DEVMAT_X)
#undef DEVMAT_X
};

DEVMAT_HOST_DEVICE constexpr bool is_quantized(WeightFormat format) {
  return static_cast<int32_t>(format) >= kBlockFormatBase;
}

// Between a float dtype and its format.
DEVMAT_HOST_DEVICE constexpr WeightFormat format_of(DType dtype) { return static_cast<WeightFormat>(dtype); }
DEVMAT_HOST_DEVICE constexpr DType dtype_of(WeightFormat format) { return static_cast<DType>(format); }

DEVMAT_HOST_DEVICE constexpr int32_t block_weights(WeightFormat format) {
  switch (format) {
#define DEVMAT_X(id, name, abi, gguf, weights, bytes) \
  case WeightFormat::id: return weights;
    DEVMAT_BLOCK_FORMATS(DEVMAT_X)  // NOLINT(bugprone-branch-clone)
#undef DEVMAT_X
    default: return 1;
  }
}

DEVMAT_HOST_DEVICE constexpr int32_t block_bytes(WeightFormat format) {
  switch (format) {
#define DEVMAT_X(id, name, abi, gguf, weights, bytes) \
  case WeightFormat::id: return bytes;
    DEVMAT_BLOCK_FORMATS(DEVMAT_X)
#undef DEVMAT_X
    default: return item_size(dtype_of(format));
  }
}

// The bytes of `weights` weights, which fill whole blocks.
DEVMAT_HOST_DEVICE constexpr int64_t stored_bytes(WeightFormat format, int64_t weights) {
  return weights / block_weights(format) * block_bytes(format);
}

// Null for a value that is no format.
constexpr const char* to_string(WeightFormat format) {
  switch (format) {
#define DEVMAT_X(id, name, ...) \
  case WeightFormat::id: return #name;
    DEVMAT_BLOCK_FORMATS(DEVMAT_X)
#undef DEVMAT_X
    default: return is_float(dtype_of(format)) ? to_string(dtype_of(format)) : nullptr;
  }
}

template <WeightFormat kFormat>
using FormatTag = std::integral_constant<WeightFormat, kFormat>;

// Calls f(FormatTag<format>{}), for a format that is known to be quantised.
template <class F>
DEVMAT_HOST_DEVICE decltype(auto) visit_block_format(WeightFormat format, F&& f) {
  switch (format) {
#define DEVMAT_X(id, ...) \
  case WeightFormat::id: return f(FormatTag<WeightFormat::id>{});
    DEVMAT_BLOCK_FORMATS(DEVMAT_X)
#undef DEVMAT_X
    default: __builtin_unreachable();
  }
}

}  // namespace devmat
