#pragma once

#include "devmat/cpp/tensor.hpp"

namespace devmat {
inline namespace v1 {

namespace detail {
inline std::vector<const devmat_tensor*> handles(const std::vector<Tensor>& tensors) {
  std::vector<const devmat_tensor*> list(tensors.size());
  for (size_t i = 0; i < list.size(); ++i) list[i] = tensors[i].handle();
  return list;
}
}  // namespace detail

inline Tensor concatenate(const std::vector<Tensor>& tensors, int32_t axis = 0, const Stream& stream = {}) {
  return Tensor::from_call(devmat_concatenate, detail::handles(tensors).data(), detail::length(tensors), axis,
                           stream.handle());
}
inline void concatenate_into(const std::vector<Tensor>& tensors, int32_t axis, const Tensor& result,
                             const Stream& stream = {}) {
  check(devmat_concatenate_into(detail::handles(tensors).data(), detail::length(tensors), axis, result.handle(),
                                stream.handle()));
}

}  // namespace v1
}  // namespace devmat
