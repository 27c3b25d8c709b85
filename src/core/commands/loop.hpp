#pragma once

#include <cstdint>

#include "core/host_device.hpp"

namespace devmat {

inline constexpr int32_t kMaxDims = 8;

// A walk over N operands of one shape; operand 0 is the output. It is plain data, so a kernel takes it as it is.
// make_loop() (core/tensor.hpp) sorts the dimensions by the output's strides and merges those that it can: there is at
// least one, none is empty, the last is the innermost, and contiguous operands come out as one with stride 1.
template <int N>
struct Loop {
  int32_t ndim;
  int64_t shape[kMaxDims];
  void* data[N];
  int64_t strides[N][kMaxDims];  // in elements

  DEVMAT_HOST_DEVICE int64_t size() const {
    int64_t count = 1;
    for (int32_t d = 0; d < ndim; ++d) count *= shape[d];
    return count;
  }

  // Each operand's offset, in elements, of the `index`th element of the walk.
  DEVMAT_HOST_DEVICE void locate(int64_t index, int64_t (&offsets)[N]) const {
    for (int i = 0; i < N; ++i) offsets[i] = 0;
    for (int32_t d = ndim - 1; d > 0; --d) {
      const int64_t outer = index / shape[d];
      for (int i = 0; i < N; ++i) offsets[i] += (index - outer * shape[d]) * strides[i][d];
      index = outer;
    }
    for (int i = 0; i < N; ++i) offsets[i] += index * strides[i][0];
  }
};

}  // namespace devmat
