#pragma once

#include "handles.hpp"

namespace devmat::capi {

[[noreturn]] inline void refuse_code(int32_t code, const char* name, const char* family) {
  fail(Status::kInvalidArgument, "{} is {}, which is not one of the DEVMAT_{}_* codes", name, code, family);
}

template <class Enum>
Enum get_code(int32_t code, const char* name, const char* family) {
  if (to_string(static_cast<Enum>(code)) == nullptr) refuse_code(code, name, family);
  return static_cast<Enum>(code);
}

template <class Op>
Op get_op(int32_t op, const char* family) {
  return get_code<Op>(op, "op", family);
}

// What starts a message: the operation's name, or the call's if the code is unknown.
template <class Op>
const char* name_of(int32_t op, const char* call = __builtin_FUNCTION()) noexcept {
  const char* name = to_string(static_cast<Op>(op));
  return name != nullptr ? name : call;
}

inline const Tensor* get_result(devmat_tensor* result) { return &get(result, "result"); }

}  // namespace devmat::capi
