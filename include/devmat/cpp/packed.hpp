#pragma once

#include "devmat/cpp/tensor.hpp"

namespace devmat {
inline namespace v1 {

enum class WeightFormat : devmat_weight_format {
  float32 = DEVMAT_WEIGHT_FORMAT_FLOAT32,
  float64 = DEVMAT_WEIGHT_FORMAT_FLOAT64,
  float16 = DEVMAT_WEIGHT_FORMAT_FLOAT16,
  bfloat16 = DEVMAT_WEIGHT_FORMAT_BFLOAT16,
  q4_0 = DEVMAT_WEIGHT_FORMAT_Q4_0,
  q5_0 = DEVMAT_WEIGHT_FORMAT_Q5_0,
  q5_1 = DEVMAT_WEIGHT_FORMAT_Q5_1,
  q8_0 = DEVMAT_WEIGHT_FORMAT_Q8_0,
  q4_k = DEVMAT_WEIGHT_FORMAT_Q4_K,
  q5_k = DEVMAT_WEIGHT_FORMAT_Q5_K,
  q6_k = DEVMAT_WEIGHT_FORMAT_Q6_K,
};

inline std::string to_string(WeightFormat format) { return devmat_weight_format_name(devmat_weight_format(format)); }

// A weight, float or quantised, that is packed once for many products. Copies share it, and any thread may use it.
class Packed {
 public:
  // The matrix b of a * b.
  static Packed operand(const Tensor& b, const Stream& stream = {}) {
    return from_call(devmat_pack, b.handle(), stream.handle());
  }
  // A layer's (outputs, inputs) matrix.
  static Packed weight(const Tensor& matrix, const Stream& stream = {}) {
    return from_call(devmat_pack_weight, matrix.handle(), stream.handle());
  }
  // Rows of blocks, as a GGUF file has them.
  static Packed from_host(const void* data, size_t count, const Shape& sizes, WeightFormat how, Device where,
                          const Stream& stream = {}) {
    return from_call(devmat_packed_from_host, data, count, sizes.data(), detail::length(sizes),
                     devmat_weight_format(how), where.handle(), stream.handle());
  }
  // Calls a C function whose result is a packed weight.
  template <class Function, class... Args>
  static Packed from_call(Function function, Args... args) {
    return Packed(detail::call_for_handle(devmat_packed_release, function, args...));
  }

  devmat_packed* handle() const noexcept { return handle_.get(); }
  Device device() const noexcept { return Device(devmat_packed_device(handle())); }
  WeightFormat format() const noexcept { return static_cast<WeightFormat>(devmat_packed_format(handle())); }
  size_t bytes() const noexcept { return devmat_packed_bytes(handle()); }
  Shape shape() const {
    return {devmat_packed_shape(handle()), devmat_packed_shape(handle()) + devmat_packed_ndim(handle())};
  }

  Packed to(Device where, const Stream& stream = {}) const {
    return from_call(devmat_packed_to, handle(), where.handle(), stream.handle());
  }
  void to_host(void* into, size_t count, const Stream& stream = {}) const {
    check(devmat_packed_to_host(handle(), into, count, stream.handle()));
  }

 private:
  explicit Packed(std::shared_ptr<devmat_packed> owned) noexcept : handle_(std::move(owned)) {}

  std::shared_ptr<devmat_packed> handle_;
};

inline Packed quantize(const Tensor& weight, WeightFormat format, const Stream& stream = {}) {
  return Packed::from_call(devmat_quantize, weight.handle(), devmat_weight_format(format), stream.handle());
}

inline Tensor dequantize(const Packed& weight, const Stream& stream = {}) {
  return Tensor::from_call(devmat_dequantize, weight.handle(), stream.handle());
}

inline void dequantize_into(const Packed& weight, const Tensor& result, const Stream& stream = {}) {
  check(devmat_dequantize_into(weight.handle(), result.handle(), stream.handle()));
}

inline Tensor gather_rows(const Packed& weight, const Tensor& indices, const Stream& stream = {}) {
  return Tensor::from_call(devmat_gather_rows_packed, weight.handle(), indices.handle(), stream.handle());
}

inline void gather_rows_into(const Packed& weight, const Tensor& indices, const Tensor& result,
                             const Stream& stream = {}) {
  check(devmat_gather_rows_packed_into(weight.handle(), indices.handle(), result.handle(), stream.handle()));
}

}  // namespace v1
}  // namespace devmat
