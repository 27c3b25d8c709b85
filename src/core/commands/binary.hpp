#pragma once

#include "core/commands/loop.hpp"
#include "core/math/elementwise_ops.hpp"

namespace devmat {

// An input either is the output, element for element, or does not overlap it.
// Only float types are divided.
struct Binary {
  Loop<3> loop;
  BinaryOp op;
  DType dtype;      // of the inputs
  uint64_t scalar;  // the element of an input whose data is null, and whose strides are 0; float32 beside a half type

  DEVMAT_HOST_DEVICE const void* input(int operand) const {
    return loop.data[operand] != nullptr ? loop.data[operand] : &scalar;
  }
  DEVMAT_HOST_DEVICE DType input_dtype(int operand) const {
    return loop.data[operand] == nullptr && is_half(dtype) ? DType::kFloat32 : dtype;
  }
  DEVMAT_HOST_DEVICE DType result_dtype() const { return is_comparison(op) ? DType::kBool : dtype; }
};

}  // namespace devmat
