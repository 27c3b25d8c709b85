#pragma once

#include "core/commands/loop.hpp"

namespace devmat {

// Operand 0 = the low `item_size` bytes of `bits`.
struct Fill {
  Loop<1> loop;
  int32_t item_size;
  uint64_t bits;
};

}  // namespace devmat
