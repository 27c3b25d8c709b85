#pragma once

#include "core/error.hpp"
#include "devmat/devmat.h"
#include "os/float_mode.hpp"

namespace devmat::capi {

// Turns the exception in flight into a status, and this thread's message. `call` starts the message, without any
// "devmat_" prefix.
devmat_status translate_exception(const char* call) noexcept;

[[noreturn]] void refuse_null(const char* name);

// The body of every fallible entry point.
template <class Body>
devmat_status guard(Body&& body, const char* call = __builtin_FUNCTION()) noexcept {
  const os::DefaultFloatMode mode;
  try {
    body();
    return DEVMAT_OK;
  } catch (...) {
    return translate_exception(call);
  }
}

template <class T>
T* non_null(T* pointer, const char* name) {
  if (pointer == nullptr) refuse_null(name);
  return pointer;
}

}  // namespace devmat::capi
