#pragma once

#include "core/streams/stream.hpp"
#include "core/tensor.hpp"

// An operation that takes `into` writes to that tensor and returns it, or makes a row-major one if it is null.
namespace devmat::ops {

// `*into`, once it is known to suit, or else a new tensor on the stream's device.
Tensor result_for(const Tensor* into, const Shape& shape, DType dtype, Stream& stream, const char* name = "result");

// The first element of each line along `axis`, of a tensor that is not empty.
Tensor line_starts(const Tensor& tensor, int32_t axis);

// A walk in row-major order over tensors of one shape, where make_loop() would follow the memory.
template <class... Others>
Loop<1 + sizeof...(Others)> row_major_loop(const Tensor& first, const Others&... others) {
  constexpr int kCount = 1 + sizeof...(Others);
  const Tensor* operands[] = {&first, &others...};
  Loop<kCount> loop{1, {1}, {first.data(), others.data()...}, {}};
  for (auto& strides : loop.strides) strides[0] = 1;
  for (int32_t d = 0; d < first.ndim(); ++d) {
    const int64_t size = first.shape()[d];
    if (size == 1) continue;
    bool merges = true;
    for (int i = 0; i < kCount; ++i) merges &= loop.strides[i][loop.ndim - 1] == operands[i]->strides()[d] * size;
    if (loop.size() > 1 && !merges) loop.shape[loop.ndim++] = 1;
    loop.shape[loop.ndim - 1] *= size;
    for (int i = 0; i < kCount; ++i) loop.strides[i][loop.ndim - 1] = operands[i]->strides()[d];
  }
  return loop;
}

// Whether the elements along `axis` are neighbours in memory.
inline bool has_dense_lines(const Tensor& tensor, int32_t axis) {
  return tensor.shape()[axis] == 1 || tensor.strides()[axis] == 1;
}

// A copy of the same shape, for which that holds.
Tensor copy_with_dense_lines(const Tensor& tensor, int32_t axis, Stream& stream);

}  // namespace devmat::ops
