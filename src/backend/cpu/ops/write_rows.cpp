#include "backend/cpu/ops/execute.hpp"
#include "backend/cpu/ops/walk.hpp"
#include "core/streams/fault.hpp"

namespace devmat::cpu {
namespace {

// On one thread and in order, so that the last of a repeated index wins.
template <int64_t kSize>
void write_in_order(const WriteRows& write) {
  const Loop<2>& row = write.row;
  const int64_t size = row.size();
  const int64_t to_step = row.strides[0][row.ndim - 1];
  const int64_t from_step = row.strides[1][row.ndim - 1];
  for (int64_t i = 0; i < write.count; ++i) {
    auto* to = static_cast<std::byte*>(row.data[0]) + write.row_of(write.index_at(i)) * write.target_stride * kSize;
    const auto* from = static_cast<const std::byte*>(row.data[1]) + i * write.value_stride * kSize;
    const auto copy = [&](const int64_t(&at)[2], int64_t count) {
      if (to_step == 1 && from_step == 1) return void(memcpy(to + at[0] * kSize, from + at[1] * kSize, count * kSize));
      for (int64_t j = 0; j < count; ++j) {
        memcpy(to + (at[0] + j * to_step) * kSize, from + (at[1] + j * from_step) * kSize, kSize);
      }
    };
    size == 1 ? void(memcpy(to, from, kSize)) : walk_range(row, 0, size, copy);
  }
}

}  // namespace

void execute(const WriteRows& write) {
  for (int64_t i = 0; i < write.count; ++i) {
    if (!write.in_range(write.index_at(i))) report({write.index_at(i), write.rows, Fault::kRowWrite});
  }
  visit_word(write.item_size, [&](auto word) { write_in_order<sizeof(word)>(write); });
}

}  // namespace devmat::cpu
