#include "backend/cpu/ops/execute.hpp"
#include "backend/cpu/ops/walk.hpp"
#include "core/streams/fault.hpp"

namespace devmat::cpu {
namespace {

constexpr int64_t kGatherGrainBytes = 128 << 10;

// Before anything is written, since a refused call changes nothing.
void check_indices(const Gather& gather) {
  Loop<3> indices = gather.loop;
  for (int32_t d = 0; d < indices.ndim; ++d) {
    if (indices.strides[2][d] == 0) indices.shape[d] = 1;
  }
  walk_range(indices, 0, indices.size(), [&](const int64_t(&at)[3], int64_t count) {
    for (int64_t i = 0; i < count; ++i) {
      const int64_t index = gather.index_at(at[2] + i * indices.strides[2][indices.ndim - 1]);
      if (!gather.in_range(index)) report({index, gather.rows, Fault::kIndex});
    }
  });
}

template <int64_t kSize>
void gather_elements(const Gather& gather) {
  const Loop<3>& loop = gather.loop;
  const auto stride = [&](int operand) { return loop.strides[operand][loop.ndim - 1]; };
  const bool along_rows = stride(0) == 1 && stride(1) == 1 && stride(2) == 0;
  walk(loop, kGatherGrainBytes / kSize, [&](const int64_t(&at)[3], int64_t count) {
    const auto copy = [&](int64_t i, int64_t bytes) {
      const int64_t row = gather.row_offset(gather.index_at(at[2] + i * stride(2)));
      memcpy(static_cast<std::byte*>(loop.data[0]) + (at[0] + i * stride(0)) * kSize,
             static_cast<const std::byte*>(loop.data[1]) + (row + at[1] + i * stride(1)) * kSize, bytes);
    };
    if (along_rows) return copy(0, count * kSize);
    for (int64_t i = 0; i < count; ++i) copy(i, kSize);
  });
}

}  // namespace

void execute(const Gather& gather) {
  check_indices(gather);
  visit_word(gather.item_size, [&](auto word) { gather_elements<sizeof(word)>(gather); });
}

}  // namespace devmat::cpu
