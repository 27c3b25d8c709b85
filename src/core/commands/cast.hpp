#pragma once

#include "core/commands/loop.hpp"
#include "core/dtype.hpp"

namespace devmat {

// An input either is the output, element for element, or does not overlap it.
struct Cast {
  Loop<2> loop;
  DType to;
  DType from;  // another dtype
};

}  // namespace devmat
