#pragma once

#include "devmat/cpp/tensor.hpp"

namespace devmat {
inline namespace v1 {

// The result owns `managed`. If these throw, the caller still does.
inline Tensor from_dlpack(DLManagedTensorVersioned* managed, const Stream& stream = {}) {
  return Tensor::from_call(devmat_tensor_from_dlpack, managed, stream.handle());
}

inline Tensor from_dlpack(DLManagedTensor* managed, const Stream& stream = {}) {
  return Tensor::from_call(devmat_tensor_from_dlpack_legacy, managed, stream.handle());
}

// Hand the result to one consumer, which calls its deleter.
[[nodiscard]] inline DLManagedTensorVersioned* to_dlpack(const Tensor& tensor, const Stream& stream = {},
                                                         uint32_t flags = 0) {
  return detail::call<DLManagedTensorVersioned*>(devmat_tensor_to_dlpack, tensor.handle(), flags, stream.handle());
}

[[nodiscard]] inline DLManagedTensor* to_dlpack_legacy(const Tensor& tensor, const Stream& stream = {},
                                                       uint32_t flags = 0) {
  return detail::call<DLManagedTensor*>(devmat_tensor_to_dlpack_legacy, tensor.handle(), flags, stream.handle());
}

}  // namespace v1
}  // namespace devmat
