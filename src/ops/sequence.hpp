#pragma once

#include "core/streams/stream.hpp"
#include "core/tensor.hpp"

// Each _into form fills its tensor in row-major order.
namespace devmat::ops {

Tensor arange(double start, double stop, double step, DType dtype, Device device, Stream* stream);
void arange_into(double start, double step, const Tensor& result, Stream* stream);

Tensor identity(int64_t size, DType dtype, Device device, Stream* stream);
void identity_into(const Tensor& result, Stream* stream);

// Where in which sequence of random numbers to start.
struct Draw {
  uint64_t seed;
  uint64_t offset = 0;
};

Tensor uniform(double low, double high, Draw draw, const Shape& shape, DType dtype, Device device, Stream* stream);
void uniform_into(double low, double high, Draw draw, const Tensor& result, Stream* stream);
Tensor normal(double mean, double deviation, Draw draw, const Shape& shape, DType dtype, Device device, Stream* stream);
void normal_into(double mean, double deviation, Draw draw, const Tensor& result, Stream* stream);

}  // namespace devmat::ops
