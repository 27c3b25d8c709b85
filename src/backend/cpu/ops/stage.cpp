#include "backend/cpu/ops/stage.hpp"

#include <algorithm>

#include "backend/cpu/loops/loops.hpp"

namespace devmat::cpu {
namespace {

constexpr int64_t kPiece = 256;

// Through memcpy, which may alias any dtype.
void move_elements(const Line& to, const Line& from, int64_t count) {
  visit_word(item_size(to.dtype), [=](auto word) {
    constexpr int64_t kSize = sizeof(word);
    auto* out = static_cast<std::byte*>(to.data);
    const auto* in = static_cast<const std::byte*>(from.data);
    if (from.stride == 0 && to.stride == 1) {
      memcpy(&word, in, kSize);
#pragma GCC unroll 4
      for (int64_t i = 0; i < count; ++i) memcpy(out + i * kSize, &word, kSize);
    } else {
      const int64_t out_step = to.stride * kSize;
      const int64_t in_step = from.stride * kSize;
      for (int64_t i = 0, end = count; i < end; ++i) memcpy(out + i * out_step, in + i * in_step, kSize);
    }
  });
}

// One of the two has stride 1.
void move_and_convert(const Line& to, const Line& from, int64_t count) {
  if (to.dtype == from.dtype) return move_elements(to, from, count);
  const Conversion convert_block = conversion(to.dtype, from.dtype);
  if (to.stride == 1 && from.stride == 1) return convert_block(to.data, from.data, count);
  alignas(64) std::byte piece[kPiece * sizeof(uint64_t)];
  for (int64_t done = 0; done < count; done += kPiece) {
    const int64_t size = std::min(kPiece, count - done);
    if (to.stride == 1) {
      move_elements({piece, from.dtype, 1}, from.from(done), size);
      convert_block(to.from(done).data, piece, size);
    } else {
      convert_block(piece, from.from(done).data, size);
      move_elements(to.from(done), {piece, to.dtype, 1}, size);
    }
  }
}

}  // namespace

void stage_in(const Line& line, int64_t count, DType as, void* buffer) {
  move_and_convert({buffer, as, 1}, line, count);
}

void stage_out(const Line& line, int64_t count, DType as, const void* buffer) {
  move_and_convert(line, {const_cast<void*>(buffer), as, 1}, count);
}

}  // namespace devmat::cpu
