#pragma once

#include "core/commands/loop.hpp"
#include "core/dtype.hpp"

namespace devmat {

// It is not empty. The output may be the input.
struct Softmax {
  Loop<2> rows;  // the first element of each; the rest follow with stride 1
  int64_t length;
  DType dtype;
  bool log;
};

}  // namespace devmat
