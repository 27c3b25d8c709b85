#pragma once

#include "devmat/cpp/tensor.hpp"

namespace devmat {
inline namespace v1 {

inline Tensor arange(double start, double stop, double step = 1, DType dtype = DType::float32,
                     Device device = default_device(), const Stream& stream = {}) {
  return Tensor::from_call(devmat_tensor_arange, start, stop, step, code(dtype), device.handle(), stream.handle());
}
inline void arange_into(double start, double step, const Tensor& result, const Stream& stream = {}) {
  check(devmat_tensor_arange_into(start, step, result.handle(), stream.handle()));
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
