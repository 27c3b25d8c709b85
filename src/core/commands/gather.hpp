#pragma once

#include "core/commands/loop.hpp"
#include "core/math/convert.hpp"

namespace devmat {

// Rows by index. The output overlaps neither input.
struct Gather {
  Loop<3> loop;  // the output, row 0 of the source, and the indices, each spread over the output's shape
  int64_t rows;
  int64_t row_stride;
  int32_t item_size;
  DType index_dtype;

  DEVMAT_HOST_DEVICE int64_t index_at(int64_t offset) const { return integer_at(loop.data[2], index_dtype, offset); }
  DEVMAT_HOST_DEVICE bool in_range(int64_t index) const { return index >= -rows && index < rows; }
  DEVMAT_HOST_DEVICE int64_t row_offset(int64_t index) const { return (index < 0 ? index + rows : index) * row_stride; }
};

}  // namespace devmat
