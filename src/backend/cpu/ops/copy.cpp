#include <cstdlib>
#include <cstring>

#include "backend/cpu/ops/execute.hpp"
#include "backend/cpu/ops/walk.hpp"

namespace devmat::cpu {
namespace {

constexpr int64_t kGrainBytes = 256 << 10;
constexpr int64_t kTile = 32;

// Elements move through memcpy, because a caller's bytes need not be aligned.
template <int64_t Size>
void copy_run(std::byte* to, int64_t to_stride, const std::byte* from, int64_t from_stride, int64_t count) {
  if (to_stride == 1 && from_stride == 1) {
    memcpy(to, from, count * Size);
    return;
  }
  for (int64_t i = 0; i < count; ++i) memcpy(to + i * to_stride * Size, from + i * from_stride * Size, Size);
}

// The dimension that the source runs along, if that is not the one that the destination runs along; else -1.
int32_t transposed_dimension(const Loop<2>& loop) {
  const int32_t inner = loop.ndim - 1;
  if (std::abs(loop.strides[1][inner]) <= 1 || loop.shape[inner] < kTile) return -1;
  for (int32_t d = 0; d < inner; ++d) {
    if (std::abs(loop.strides[1][d]) == 1) return d;
  }
  return -1;
}

template <int64_t Size>
void copy_elements(const Loop<2>& loop) {
  auto* to = static_cast<std::byte*>(loop.data[0]);
  const auto* from = static_cast<const std::byte*>(loop.data[1]);
  const int32_t inner = loop.ndim - 1;
  const int64_t to_stride = loop.strides[0][inner];
  const int64_t from_stride = loop.strides[1][inner];
  const int32_t across = transposed_dimension(loop);
  if (across < 0) {
    walk(loop, kGrainBytes / Size, [&](const int64_t(&at)[2], int64_t count) {
      copy_run<Size>(to + at[0] * Size, to_stride, from + at[1] * Size, from_stride, count);
    });
    return;
  }
  // Walk the starts of the rows with `across` innermost, and copy tiles, so that both sides use whole cache lines.
  Loop<2> rows = loop;
  const int64_t length = loop.shape[inner];
  rows.shape[inner] = loop.shape[across];
  rows.shape[across] = 1;
  for (auto& strides : rows.strides) strides[inner] = strides[across];
  walk(rows, std::max(kTile, kGrainBytes / Size / length), [&](const int64_t(&at)[2], int64_t count) {
    for (int64_t top = 0; top < count; top += kTile) {
      for (int64_t left = 0; left < length; left += kTile) {
        for (int64_t row = top; row < std::min(count, top + kTile); ++row) {
          copy_run<Size>(to + (at[0] + row * rows.strides[0][inner] + left * to_stride) * Size, to_stride,
                         from + (at[1] + row * rows.strides[1][inner] + left * from_stride) * Size, from_stride,
                         std::min(kTile, length - left));
        }
      }
    }
  });
}

}  // namespace

void execute(const Copy& copy) {
  visit_word(copy.item_size, [&](auto word) { copy_elements<sizeof(word)>(copy.loop); });
}

void execute(const Transfer& transfer) { memcpy(transfer.to, transfer.from, transfer.bytes); }

}  // namespace devmat::cpu
