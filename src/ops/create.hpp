#pragma once

#include "core/streams/stream.hpp"
#include "core/tensor.hpp"

// In all of src/ops, a null stream is the device's default stream.
namespace devmat::ops {

// On the stream's device.
Tensor empty(const Shape& shape, DType dtype, Stream& stream);
Tensor empty(const Shape& shape, DType dtype, Device device, Stream* stream);
// On the CPU, in memory that `peer` copies to and from asynchronously.
Tensor empty_pinned(const Shape& shape, DType dtype, Device peer);
Tensor full(const Shape& shape, double value, DType dtype, Device device, Stream* stream);
void fill(const Tensor& tensor, double value, Stream* stream);

// Someone else's memory, ready on `stream`. Its buffer is a BorrowedBuffer, with no release yet. Null strides are
// row-major.
Tensor borrow(void* data, const Shape& shape, const int64_t* strides, DType dtype, Device device, bool read_only,
              Stream* stream);

// Outside code is about to use the tensor on `stream`.
void* declare_access(const Tensor& tensor, Mode mode, Stream* stream);

}  // namespace devmat::ops
