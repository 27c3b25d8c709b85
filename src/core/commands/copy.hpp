#pragma once

#include "core/commands/loop.hpp"

namespace devmat {

// Operand 0 = operand 1, on one device. They do not overlap.
struct Copy {
  Loop<2> loop;
  int32_t item_size;
};

}  // namespace devmat
