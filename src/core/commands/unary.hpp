#pragma once

#include "core/commands/loop.hpp"
#include "core/math/elementwise_ops.hpp"

namespace devmat {

// An input either is the output, element for element, or does not overlap it.
struct Unary {
  Loop<2> loop;
  UnaryOp op;
  DType dtype;  // of the input

  DEVMAT_HOST_DEVICE DType result_dtype() const { return is_predicate(op) ? DType::kBool : dtype; }
};

}  // namespace devmat
