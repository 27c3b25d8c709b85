#pragma once

#include "devmat/cpp/tensor.hpp"

namespace devmat {
inline namespace v1 {

inline Tensor arange(Scalar start, Scalar stop, Scalar step, DType dtype, Device device = default_device(),
                     const Stream& stream = {}) {
  return Tensor::from_call(devmat_tensor_arange, start.as(dtype), stop.as(dtype), step.as(dtype), code(dtype),
                           device.handle(), stream.handle());
}
// Integers give int64, and any float gives float32.
inline Tensor arange(Scalar start, Scalar stop, Scalar step = 1) {
  const auto is_float = [](Scalar number) { return number.dtype() == DType::float32; };
  return arange(start, stop, step, is_float(start) || is_float(stop) || is_float(step) ? DType::float32 : DType::int64);
}
inline void arange_into(Scalar start, Scalar step, const Tensor& result, const Stream& stream = {}) {
  check(devmat_tensor_arange_into(start.as(result.dtype()), step.as(result.dtype()), result.handle(), stream.handle()));
}

inline Tensor identity(int64_t size, DType dtype = DType::float32, Device device = default_device(),
                       const Stream& stream = {}) {
  return Tensor::from_call(devmat_tensor_identity, size, code(dtype), device.handle(), stream.handle());
}
inline void identity_into(const Tensor& result, const Stream& stream = {}) {
  check(devmat_tensor_identity_into(result.handle(), stream.handle()));
}

// A sequence of random numbers, and where in it to start.
struct Seed {
  Seed(uint64_t sequence, uint64_t first = 0) noexcept : value(sequence), offset(first) {}

  uint64_t value;
  uint64_t offset;
};

inline Tensor uniform(double low, double high, Seed seed, const Shape& shape, DType dtype = DType::float32,
                      Device device = default_device(), const Stream& stream = {}) {
  return Tensor::from_call(devmat_tensor_uniform, low, high, seed.value, seed.offset, shape.data(),
                           detail::length(shape), code(dtype), device.handle(), stream.handle());
}
inline void uniform_into(double low, double high, Seed seed, const Tensor& result, const Stream& stream = {}) {
  check(devmat_tensor_uniform_into(low, high, seed.value, seed.offset, result.handle(), stream.handle()));
}

inline Tensor normal(double mean, double deviation, Seed seed, const Shape& shape, DType dtype = DType::float32,
                     Device device = default_device(), const Stream& stream = {}) {
  return Tensor::from_call(devmat_tensor_normal, mean, deviation, seed.value, seed.offset, shape.data(),
                           detail::length(shape), code(dtype), device.handle(), stream.handle());
}
inline void normal_into(double mean, double deviation, Seed seed, const Tensor& result, const Stream& stream = {}) {
  check(devmat_tensor_normal_into(mean, deviation, seed.value, seed.offset, result.handle(), stream.handle()));
}

}  // namespace v1
}  // namespace devmat
