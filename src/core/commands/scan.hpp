#pragma once

#include "core/commands/loop.hpp"
#include "core/dtype.hpp"

namespace devmat {

// Running sums. It is not empty, and the input either is the output, element for element, or does not overlap it.
struct Scan {
  Loop<2> lines;  // the first output and input of each
  int64_t length;
  int64_t strides[2];  // along a line
  DType dtype;
  DType result_dtype;

  // Whether neighbouring lines lie closer in memory than the neighbouring elements of one line do.
  bool runs_across_lines() const {
    const auto distance = [](int64_t stride) { return stride < 0 ? -stride : stride; };
    return lines.size() > 1 && distance(lines.strides[1][lines.ndim - 1]) < distance(strides[1]);
  }
};

}  // namespace devmat
