#pragma once

#include "core/commands/loop.hpp"
#include "core/math/elementwise_ops.hpp"

namespace devmat {

// An input either is the output, element for element, or does not overlap it.
struct Unary {
  Loop<2> loop;
  UnaryOp op;
  DType dtype;
};

}  // namespace devmat
