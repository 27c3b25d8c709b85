#pragma once

#include <cstddef>

#include "core/dtype.hpp"

// The innermost loops take neighbouring elements of a few dtypes. All others reach them through a buffer, a block at a
// time.
namespace devmat::cpu {

// Evenly spaced elements.
struct Line {
  void* data;
  DType dtype;
  int64_t stride;

  Line offset(int64_t elements) const {
    return {static_cast<std::byte*>(data) + elements * item_size(dtype), dtype, stride};
  }
  Line from(int64_t index) const { return offset(index * stride); }
  bool is_dense(DType as) const { return stride == 1 && dtype == as; }
};

void stage_in(const Line& line, int64_t count, DType as, void* buffer);
void stage_out(const Line& line, int64_t count, DType as, const void* buffer);

// The first `count` elements as neighbours of dtype `as`: where they are if possible, or else in `buffer`.
inline void* dense(const Line& line, int64_t count, DType as, void* buffer) {
  if (line.is_dense(as)) return line.data;
  stage_in(line, count, as, buffer);
  return buffer;
}

template <class T>
const T* dense(const Line& line, int64_t count, T* buffer) {
  return static_cast<const T*>(dense(line, count, kDTypeOf<T>, buffer));
}

}  // namespace devmat::cpu
