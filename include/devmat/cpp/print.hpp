#pragma once

#include "devmat/cpp/tensor.hpp"

namespace devmat {
inline namespace v1 {

inline std::string to_string(const Tensor& tensor, const Stream& stream = {}) {
  return detail::call_for_text(devmat_tensor_to_string, tensor.handle(), stream.handle());
}

inline std::ostream& operator<<(std::ostream& out, const Tensor& tensor) { return out << to_string(tensor); }

}  // namespace v1
}  // namespace devmat
