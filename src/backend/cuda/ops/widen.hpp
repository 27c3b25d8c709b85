#pragma once

#include "core/commands/loop.hpp"

namespace devmat::cuda {

// Joins neighbouring items in pairs, for as long as every operand allows it, up to the 16 bytes that a thread can move
// in one access. Returns the new item size.
template <int N>
int32_t widen_items(Loop<N>& loop, int32_t item_size) {
  const int32_t inner = loop.ndim - 1;
  const auto can_join = [&](int operand) {
    bool even = reinterpret_cast<uintptr_t>(loop.data[operand]) % (2 * item_size) == 0;
    for (int32_t d = 0; d < inner; ++d) even = even && loop.strides[operand][d] % 2 == 0;
    return even && loop.strides[operand][inner] == 1;
  };
  for (; item_size < 16 && loop.shape[inner] % 2 == 0; item_size *= 2) {
    for (int i = 0; i < N; ++i) {
      if (!can_join(i)) return item_size;
    }
    loop.shape[inner] /= 2;
    for (int i = 0; i < N; ++i) {
      for (int32_t d = 0; d < inner; ++d) loop.strides[i][d] /= 2;
    }
  }
  return item_size;
}

}  // namespace devmat::cuda
