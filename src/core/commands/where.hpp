#pragma once

#include "core/commands/loop.hpp"

namespace devmat {

// Operand 0 = operand 1 ? operand 2 : operand 3.
// An input either is the output, element for element, or does not overlap it.
struct Where {
  Loop<4> loop;
  int32_t item_size;
};

}  // namespace devmat
