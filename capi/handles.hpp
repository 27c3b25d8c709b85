#pragma once

#include <string>

#include "core/streams/stream.hpp"
#include "core/tensor.hpp"
#include "guard.hpp"

struct devmat_tensor final : devmat::RefCounted {
  explicit devmat_tensor(devmat::Tensor tensor) noexcept : value(std::move(tensor)) {}
  const devmat::Tensor value;
};

struct devmat_stream final {
  explicit devmat_stream(devmat::Ref<devmat::Stream> stream) noexcept : value(std::move(stream)) {}
  ~devmat_stream() { value->close(); }
  const devmat::Ref<devmat::Stream> value;
};

namespace devmat::capi {

// The core object behind a handle.
template <class Handle>
auto& get(Handle* handle, const char* name) {
  return non_null(handle, name)->value;
}

inline Stream* get_optional(devmat_stream* stream) noexcept {
  return stream != nullptr ? stream->value.get() : nullptr;
}
inline const Tensor* get_optional(const devmat_tensor* t) noexcept { return t != nullptr ? &t->value : nullptr; }

inline Device get_device(devmat_device device) { return Device::from_value(device); }
DType get_dtype(devmat_dtype dtype);
inline Shape get_shape(const int64_t* shape, int32_t ndim) { return Dims::from(shape, ndim, "shape"); }
Dims get_axes(const int32_t* axes, int32_t count);
Mode get_mode(devmat_access access);
// Refuses flags that are not in `known`.
uint32_t get_flags(uint32_t flags, uint32_t known);
// Checks a caller's array of `capacity` results.
void require_room(const void* array, const char* name, int32_t capacity);

// For devmat_string_release().
char* new_string(const std::string& text);

// guard() for a call with a result: a handle that is made from what `body` returns, a string or a number.
template <class Result, class Body>
devmat_status produce(Result* out, Body&& body, const char* call = __builtin_FUNCTION()) noexcept {
  return guard(
      [&] {
        *non_null(out, "out") = Result{};
        if constexpr (std::is_same_v<Result, char*>) {
          *out = new_string(body());
        } else if constexpr (std::is_class_v<std::remove_pointer_t<Result>>) {
          *out = new std::remove_pointer_t<Result>(body());  // NOLINT(bugprone-unhandled-exception-at-new)
        } else {
          *out = body();
        }
      },
      call);
}

}  // namespace devmat::capi
