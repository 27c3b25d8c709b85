#include "backend/cpu/ops/execute.hpp"
#include "backend/cpu/ops/indices.hpp"
#include "backend/cpu/ops/walk.hpp"

namespace devmat::cpu {
namespace {

constexpr int64_t kGatherGrainBytes = 128 << 10;

Line index_line(const Gather& gather) {
  return {gather.loop.data[2], gather.index_dtype, gather.loop.strides[2][gather.loop.ndim - 1]};
}

// Before anything is written, since a refused call changes nothing.
void check_gather(const Gather& gather) {
  Loop<3> indices = gather.loop;
  for (int32_t d = 0; d < indices.ndim; ++d) {
    if (indices.strides[2][d] == 0) indices.shape[d] = 1;
  }
  walk_range(indices, 0, indices.size(), [&](const int64_t(&at)[3], int64_t count) {
    check_indices(index_line(gather).offset(at[2]), count, gather.rows, Fault::kIndex);
  });
}

template <int64_t kSize>
[[gnu::noinline]] void gather_line(std::byte* to, int64_t to_step, const std::byte* from, int64_t from_step,
                                   const int64_t* indices, int64_t count, int64_t rows, int64_t pitch) {
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; ++i)
    memcpy(to + i * to_step, from + i * from_step + (indices[i] + (indices[i] >> 63 & rows)) * pitch, kSize);
}

template <int64_t kSize>
void gather_elements(const Gather& gather) {
  const Loop<3>& loop = gather.loop;
  const auto stride = [&](int operand) { return loop.strides[operand][loop.ndim - 1]; };
  const bool along_rows = stride(0) == 1 && stride(1) == 1 && stride(2) == 0;
  walk(loop, kGatherGrainBytes / kSize, [&](const int64_t(&at)[3], int64_t count) {
    auto* to = static_cast<std::byte*>(loop.data[0]) + at[0] * kSize;
    const auto* from = static_cast<const std::byte*>(loop.data[1]) + at[1] * kSize;
    if (along_rows) return void(memcpy(to, from + gather.row_offset(gather.index_at(at[2])) * kSize, count * kSize));
    const int64_t to_step = stride(0) * kSize;
    const int64_t from_step = stride(1) * kSize;
    int64_t buffer[kIndexBlock];
    for (int64_t done = 0; done < count; done += kIndexBlock) {
      const int64_t size = std::min(kIndexBlock, count - done);
      const int64_t* indices = dense(index_line(gather).offset(at[2]).from(done), size, buffer);
      gather_line<kSize>(to + done * to_step, to_step, from + done * from_step, from_step, indices, size, gather.rows,
                         gather.row_stride * kSize);
    }
  });
}

}  // namespace

void execute(const Gather& gather) {
  check_gather(gather);
  visit_word(gather.item_size, [&](auto word) { gather_elements<sizeof(word)>(gather); });
}

}  // namespace devmat::cpu
