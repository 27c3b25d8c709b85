#pragma once

#include "core/streams/stream.hpp"
#include "core/tensor.hpp"

namespace devmat::ops {

// Between any two devices and layouts; `from` is broadcast, and may overlap `to`.
void copy(const Tensor& to, const Tensor& from, Stream* stream);

// A row-major copy.
Tensor clone(const Tensor& tensor, Device device, Stream* stream);
// These two return the tensor itself where it already is what was asked for.
Tensor to(const Tensor& tensor, Device device, Stream* stream);
Tensor contiguous(const Tensor& tensor, Stream* stream);

// `input`, or a copy of it if writing `output` element by element could change it before it is read.
Tensor unaliased(const Tensor& input, const Tensor& output, Stream& stream);

// The host's side is row-major, need not be aligned, and is finished with on return.
Tensor from_host(const void* data, size_t bytes, const Shape& shape, DType dtype, Device device, Stream* stream);
void copy_from_host(const Tensor& to, const void* data, size_t bytes, Stream* stream);
void to_host(const Tensor& tensor, void* data, size_t bytes, Stream* stream);

// The value of a tensor with one element.
double item(const Tensor& tensor, Stream* stream);
int64_t integer_item(const Tensor& tensor, Stream* stream);

}  // namespace devmat::ops
