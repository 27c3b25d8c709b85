#pragma once

#include "handles.hpp"

namespace devmat::capi {

template <class Op>
Op get_op(int32_t op, const char* family) {
  if (to_string(static_cast<Op>(op)) == nullptr) {
    fail(Status::kInvalidArgument, "op is {}, which is not one of the DEVMAT_{}_* codes", op, family);
  }
  return static_cast<Op>(op);
}

// What starts a message: the operation's name, or the call's if the code is unknown.
template <class Op>
const char* name_of(int32_t op, const char* call = __builtin_FUNCTION()) noexcept {
  const char* name = to_string(static_cast<Op>(op));
  return name != nullptr ? name : call;
}

inline const Tensor* get_result(devmat_tensor* result) { return &get(result, "result"); }

}  // namespace devmat::capi
