#pragma once

#include "core/dtype.hpp"

namespace devmat::io {

// What other software calls each dtype.
struct DTypeNames {
  DType dtype;
  char numpy_kind;    // before the size, as in "<f4"; 0 if NumPy has no such type
  char numpy_letter;  // alone, as in "<d"
  const char* safetensors;
  uint8_t dlpack_code;
};

inline constexpr DTypeNames kDTypeNames[] = {
    {DType::kFloat32, 'f', 'f', "F32", 2}, {DType::kFloat64, 'f', 'd', "F64", 2}, {DType::kFloat16, 'f', 'e', "F16", 2},
    {DType::kBFloat16, 0, 0, "BF16", 4},   {DType::kInt8, 'i', 'b', "I8", 0},     {DType::kInt16, 'i', 'h', "I16", 0},
    {DType::kInt32, 'i', 'i', "I32", 0},   {DType::kInt64, 'i', 'q', "I64", 0},   {DType::kUInt8, 'u', 'B', "U8", 1},
    {DType::kUInt16, 'u', 'H', "U16", 1},  {DType::kUInt32, 'u', 'I', "U32", 1},  {DType::kUInt64, 'u', 'Q', "U64", 1},
    {DType::kBool, 'b', '?', "BOOL", 6},
};

constexpr const DTypeNames& names_of(DType dtype) { return kDTypeNames[static_cast<int32_t>(dtype) - 1]; }

static_assert(
    [] {
      for (const DType dtype : kAllDTypes) {
        if (names_of(dtype).dtype != dtype) return false;
      }
      return true;
    }(),
    "every dtype needs a row, in order");

}  // namespace devmat::io
