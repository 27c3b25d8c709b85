#pragma once

#include <algorithm>

#include "devmat/cpp/dtype.hpp"
#include "devmat/cpp/scalar.hpp"
#include "devmat/cpp/stream.hpp"

namespace devmat {
inline namespace v1 {

using Shape = std::vector<int64_t>;

enum class Access : devmat_access { read = DEVMAT_ACCESS_READ, write = DEVMAT_ACCESS_WRITE };

namespace detail {
// A list that is too long for the C call is still refused by it.
template <class T>
int32_t length(const std::vector<T>& values) noexcept {
  return static_cast<int32_t>(std::min<size_t>(values.size(), INT32_MAX));
}
}  // namespace detail

// A counted reference, like a shared_ptr: a copy shares the memory, and a const Tensor's elements can be written. The
// C headers document each call.
class Tensor {
 public:
  Tensor() = default;
  Tensor(const Tensor& other) noexcept : handle_(other.handle_) { devmat_tensor_retain(handle_); }
  Tensor(Tensor&& other) noexcept : handle_(other.detach()) {}
  Tensor& operator=(Tensor other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Tensor() { devmat_tensor_release(handle_); }

  // These two pass one reference from and to C.
  static Tensor adopt(devmat_tensor* handle) noexcept {
    Tensor tensor;
    tensor.handle_ = handle;
    return tensor;
  }
  devmat_tensor* detach() noexcept { return std::exchange(handle_, nullptr); }
  // Calls a C function whose result is a tensor.
  template <class Function, class... Args>
  static Tensor from_call(Function function, Args... args) {
    return adopt(detail::call<devmat_tensor*>(function, args...));
  }

  devmat_tensor* handle() const noexcept { return handle_; }
  Device device() const noexcept { return Device(devmat_tensor_device(handle_)); }
  DType dtype() const noexcept { return static_cast<DType>(devmat_tensor_dtype(handle_)); }
  int32_t ndim() const noexcept { return devmat_tensor_ndim(handle_); }
  int64_t size() const noexcept { return devmat_tensor_size(handle_); }
  size_t bytes() const noexcept { return static_cast<size_t>(size()) * item_size(dtype()); }
  Shape shape() const { return {devmat_tensor_shape(handle_), devmat_tensor_shape(handle_) + ndim()}; }
  Shape strides() const { return {devmat_tensor_strides(handle_), devmat_tensor_strides(handle_) + ndim()}; }
  bool is_read_only() const noexcept { return (devmat_tensor_flags(handle_) & DEVMAT_READ_ONLY) != 0; }
  bool is_contiguous() const noexcept { return (devmat_tensor_flags(handle_) & DEVMAT_TENSOR_CONTIGUOUS) != 0; }
  bool is_pinned() const noexcept { return (devmat_tensor_flags(handle_) & DEVMAT_TENSOR_PINNED) != 0; }
  void* data() const noexcept { return devmat_tensor_data(handle_); }
  void* access(Access how, const Stream& stream = {}) const {
    return detail::call<void*>(devmat_tensor_access, handle_, static_cast<devmat_access>(how), stream.handle());
  }

  Tensor transpose(int32_t dim0 = -2, int32_t dim1 = -1) const {
    return from_call(devmat_tensor_transpose, handle_, dim0, dim1);
  }
  Tensor permute(const std::vector<int32_t>& axes) const {
    return from_call(devmat_tensor_permute, handle_, axes.data(), detail::length(axes));
  }
  Tensor reshape(const Shape& sizes) const {
    return from_call(devmat_tensor_reshape, handle_, sizes.data(), detail::length(sizes));
  }
  Tensor slice(int32_t axis, int64_t start, int64_t stop, int64_t step = 1) const {
    return from_call(devmat_tensor_slice, handle_, axis, start, stop, step);
  }
  Tensor select(int32_t axis, int64_t index) const { return from_call(devmat_tensor_select, handle_, axis, index); }
  Tensor broadcast(const Shape& sizes) const {
    return from_call(devmat_tensor_broadcast, handle_, sizes.data(), detail::length(sizes));
  }

  Tensor to(Device where, const Stream& stream = {}) const {
    return from_call(devmat_tensor_to, handle_, where.handle(), stream.handle());
  }
  Tensor clone(Device where, const Stream& stream = {}) const {
    return from_call(devmat_tensor_clone, handle_, where.handle(), stream.handle());
  }
  Tensor clone(const Stream& stream = {}) const { return clone(device(), stream); }
  Tensor contiguous(const Stream& stream = {}) const {
    return from_call(devmat_tensor_contiguous, handle_, stream.handle());
  }
  void fill(Scalar value, const Stream& stream = {}) const {
    check(devmat_tensor_full_into(value.as(dtype()), handle_, stream.handle()));
  }
  void copy_from(const Tensor& source, const Stream& stream = {}) const {
    check(devmat_tensor_copy_into(source.handle_, handle_, stream.handle()));
  }
  void copy_from_host(const void* from, size_t count, const Stream& stream = {}) const {
    check(devmat_tensor_from_host_into(from, count, handle_, stream.handle()));
  }
  void to_host(void* into, size_t count, const Stream& stream = {}) const {
    check(devmat_tensor_to_host(handle_, into, count, stream.handle()));
  }
  double item(const Stream& stream = {}) const {
    return detail::call<double>(devmat_tensor_item, handle_, stream.handle());
  }
  int64_t item_int(const Stream& stream = {}) const {
    return detail::call<int64_t>(devmat_tensor_item_int, handle_, stream.handle());
  }

  // The elements in row-major order. T must be the tensor's own type.
  template <class T>
  std::vector<T> to_vector(const Stream& stream = {}) const {
    if (handle_ != nullptr && dtype() != dtype_of<T>()) {
      throw Error(DEVMAT_ERROR_DTYPE, std::string("to_vector: the tensor is ") + name(dtype()) + ", not " +
                                          name(dtype_of<T>()) + "; ask for its own type, or cast it first");
    }
    std::vector<std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>> values(static_cast<size_t>(size()));
    to_host(values.data(), bytes(), stream);
    if constexpr (std::is_same_v<T, bool>) {
      return {values.begin(), values.end()};
    } else {
      return values;
    }
  }

 private:
  devmat_tensor* handle_ = nullptr;
};

inline Tensor empty(const Shape& shape, DType dtype = DType::float32, Device device = default_device(),
                    const Stream& stream = {}) {
  return Tensor::from_call(devmat_tensor_empty, shape.data(), detail::length(shape), code(dtype), device.handle(),
                           stream.handle());
}

inline Tensor full(Scalar value, const Shape& shape, DType dtype, Device device = default_device(),
                   const Stream& stream = {}) {
  return Tensor::from_call(devmat_tensor_full, value.as(dtype), shape.data(), detail::length(shape), code(dtype),
                           device.handle(), stream.handle());
}

// An integer gives int64, and a float gives float32.
inline Tensor full(Scalar value, const Shape& shape) { return full(value, shape, value.dtype()); }

inline Tensor zeros(const Shape& shape, DType dtype = DType::float32, Device device = default_device(),
                    const Stream& stream = {}) {
  return full(0, shape, dtype, device, stream);
}

inline Tensor ones(const Shape& shape, DType dtype = DType::float32, Device device = default_device(),
                   const Stream& stream = {}) {
  return full(1, shape, dtype, device, stream);
}

inline Tensor empty_pinned(const Shape& shape, DType dtype = DType::float32, Device peer = default_device()) {
  return Tensor::from_call(devmat_tensor_empty_pinned, shape.data(), detail::length(shape), code(dtype), peer.handle());
}

inline Tensor from_host(const void* data, size_t bytes, const Shape& shape, DType dtype,
                        Device device = default_device(), const Stream& stream = {}) {
  return Tensor::from_call(devmat_tensor_from_host, data, bytes, shape.data(), detail::length(shape), code(dtype),
                           device.handle(), stream.handle());
}

// tensor<float>({1, 2, 3, 4, 5, 6}, {2, 3})
template <class T>
Tensor tensor(const std::vector<T>& values, const Shape& shape, Device device = default_device(),
              const Stream& stream = {}) {
  if constexpr (std::is_same_v<T, bool>) {
    const std::vector<uint8_t> bytes(values.begin(), values.end());
    return from_host(bytes.data(), bytes.size(), shape, DType::boolean, device, stream);
  } else {
    return from_host(values.data(), values.size() * sizeof(T), shape, dtype_of<T>(), device, stream);
  }
}

struct WrapOptions {
  Shape strides;  // empty is row-major
  bool read_only = false;
  std::shared_ptr<void> owner;  // kept until devmat's work on the memory has ended
};

// The caller's memory, not copied.
inline Tensor wrap(void* data, const Shape& shape, DType dtype, Device device, const WrapOptions& options = {},
                   const Stream& stream = {}) {
  if (!options.strides.empty() && options.strides.size() != shape.size()) {
    throw Error(DEVMAT_ERROR_SHAPE, "wrap: " + std::to_string(options.strides.size()) + " strides for " +
                                        std::to_string(shape.size()) + " dimensions; give one for each, or none");
  }
  using Owner = std::shared_ptr<void>;
  auto owner = std::make_unique<Owner>(options.owner);
  void (*const release)(void*) = [](void* context) { delete static_cast<Owner*>(context); };
  Tensor result = Tensor::from_call(devmat_tensor_wrap, data, shape.data(),
                                    options.strides.empty() ? nullptr : options.strides.data(), detail::length(shape),
                                    code(dtype), device.handle(), options.read_only ? DEVMAT_READ_ONLY : 0U, release,
                                    static_cast<void*>(owner.get()), stream.handle());
  owner.release();  // NOLINT(bugprone-unused-return-value): the tensor has it now
  return result;
}

}  // namespace v1
}  // namespace devmat
