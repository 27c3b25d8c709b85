#pragma once

#include "core/commands/loop.hpp"
#include "core/math/convert.hpp"

namespace devmat {

// target[indices[i]] = values[i]; where an index repeats, the last wins. It is not empty, and the target overlaps
// neither input.
struct WriteRows {
  Loop<2> row;  // row 0 of the target and of the values
  const void* indices;
  int64_t count;
  int64_t rows;  // of the target
  int64_t target_stride;
  int64_t value_stride;
  int32_t item_size;
  DType index_dtype;

  DEVMAT_HOST_DEVICE int64_t index_at(int64_t i) const { return integer_at(indices, index_dtype, i); }
  DEVMAT_HOST_DEVICE bool in_range(int64_t index) const { return index >= -rows && index < rows; }
  DEVMAT_HOST_DEVICE int64_t row_of(int64_t index) const { return index < 0 ? index + rows : index; }
};

}  // namespace devmat
