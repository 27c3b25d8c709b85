#pragma once

#include "core/commands/loop.hpp"

namespace devmat {

// Copies the rows where a mask is true, in row-major order. It is not empty, and the output overlaps neither input.
struct Compress {
  Loop<2> places;  // the mask, and the start of each row of the source; if that is null, a row is its place as int64
  Loop<2> row;     // row 0 of the output, which is row-major, and the offsets within a row of the source
  int64_t rows;    // of the output
  int32_t item_size;
  const int64_t* ranks;  // the mask's running sum; null unless the back end runs the command only with it
};

}  // namespace devmat
