#pragma once

#include "core/commands/copy.hpp"
#include "core/commands/fill.hpp"

namespace devmat::cuda {

inline constexpr int kCopyThreads = 256;
inline constexpr int kCopyItemsPerThread = 4;
inline constexpr int kCopyTile = 32;

// A copy of matrices whose destination is densest along each row, and whose source along each column.
struct TiledCopy {
  Loop<2> matrices;  // the other dimensions, and the data
  int32_t item_size;
  int64_t rows;
  int64_t columns;
  int64_t row_strides[2];
  int64_t column_strides[2];

  DEVMAT_HOST_DEVICE int64_t row_tiles() const { return (rows + kCopyTile - 1) / kCopyTile; }
  DEVMAT_HOST_DEVICE int64_t column_tiles() const { return (columns + kCopyTile - 1) / kCopyTile; }
  DEVMAT_HOST_DEVICE int64_t tiles() const { return matrices.size() * row_tiles() * column_tiles(); }
};

}  // namespace devmat::cuda
