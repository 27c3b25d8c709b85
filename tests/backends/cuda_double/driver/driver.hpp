#pragma once

#include <cuda.h>

#include "core/entry.hpp"

namespace cuda_double {

// A driver function that works before cuInit.
template <class Body>
CUresult early_call(const char* name, Body&& body, Fails fails = Fails::kBefore) noexcept {
  return enter<CUDA_ERROR_OUT_OF_MEMORY, CUDA_ERROR_UNKNOWN>(name, fails, [&] {
    if (number_setting("INIT_ERROR", 0) == CUDA_ERROR_STUB_LIBRARY) refuse(CUDA_ERROR_STUB_LIBRARY);
    return body();
  });
}

template <class Body>
CUresult call(const char* name, Body&& body, Fails fails = Fails::kBefore) {
  const auto checked = [&] {
    check_running();
    return body();
  };
  return early_call(name, checked, fails);
}

// A call that releases something or waits.
template <class Body>
CUresult final_call(const char* name, Body&& body) {
  return call(name, body, Fails::kAfter);
}

inline void require_value(bool condition, const char* message) {
  require(condition, CUDA_ERROR_INVALID_VALUE, message);
}

// The current context, for a call that creates something in it.
inline Context& healthy_context() {
  Context& context = current_context();
  context.check_health();
  return context;
}

// The last release of a context destroys these.
void destroy_events(const Context& context);
void destroy_modules(const Context& context);

}  // namespace cuda_double
