#pragma once

#include "core/packed.hpp"
#include "ops/results.hpp"

// Making, moving and reading packed weights.
namespace devmat::ops {

// A private copy of an (outputs, inputs) matrix, in its own dtype.
Packed pack(const Tensor& weight, Stream* stream);
Packed quantize(const Tensor& weight, WeightFormat format, Stream* stream);

// The bytes of a weight in rows. Refuses a shape whose last size is no whole number of blocks.
int64_t checked_stored_bytes(const Shape& shape, WeightFormat format);

// A quantised weight is made in two steps, so that it is held only once. The first gives a uint8 vector for the caller
// to fill with the blocks, as a GGUF file has them. The second rearranges that memory, which it takes over.
Tensor empty_blocks(const Shape& shape, WeightFormat format, Stream& stream);
Packed adopt_blocks(const Tensor& blocks, const Shape& shape, WeightFormat format, Stream& stream);

// Between a weight of any format and its rows in the caller's memory.
Packed packed_from_host(const void* data, size_t bytes, const Shape& shape, WeightFormat format, Device device,
                        Stream* stream);
void to_host(const Packed& weight, void* data, size_t bytes, Stream* stream);

// The weight itself if it is on the device already.
Packed to(const Packed& weight, Device device, Stream* stream);

// What a weight's values come out as, and are multiplied in: float32, or float64 for float64.
inline DType value_dtype(WeightFormat format) {
  return format == WeightFormat::kFloat64 ? DType::kFloat64 : DType::kFloat32;
}

// Rows [first, first + count) of a weight in Layout::kRows, as a view: a matrix of its dtype, or of its blocks' bytes.
Tensor stored_rows(const Packed& weight, int64_t first, int64_t count);

Tensor dequantize(const Packed& weight, Stream* stream, const Tensor* into = nullptr);
Tensor gather_rows(const Packed& weight, const Tensor& indices, Stream* stream, const Tensor* into = nullptr);

void require_matrix(const Shape& shape, const char* name);
void require_same_device(const Tensor& a, const char* a_name, const Packed& b, const char* b_name);

}  // namespace devmat::ops
