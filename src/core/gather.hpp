#pragma once

#include "core/convert.hpp"
#include "core/loop.hpp"

namespace devmat {

// Rows by index. The output overlaps neither input.
struct Gather {
  Loop<3> loop;  // the output, row 0 of the source, and the indices, each spread over the output's shape
  int64_t rows;
  int64_t row_stride;
  int32_t item_size;
  DType index_dtype;

  // A uint64 stops at the largest int64, so that it never passes for a negative index.
  DEVMAT_HOST_DEVICE int64_t index_at(int64_t offset) const {
    return visit_dtype(index_dtype, [&](auto item) -> int64_t {
      using Index = decltype(item);
      if constexpr (std::is_integral_v<Index>) {
        const auto index = convert<int64_t>(static_cast<const Index*>(loop.data[2])[offset]);
        return std::is_unsigned_v<Index> && index < 0 ? INT64_MAX : index;
      } else {
        return 0;
      }
    });
  }
  DEVMAT_HOST_DEVICE bool in_range(int64_t index) const { return index >= -rows && index < rows; }
  DEVMAT_HOST_DEVICE int64_t row_offset(int64_t index) const { return (index < 0 ? index + rows : index) * row_stride; }
};

}  // namespace devmat
