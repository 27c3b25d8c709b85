#pragma once

#include "core/streams/stream.hpp"
#include "core/tensor.hpp"

// The checks that operations share. Names are those of the arguments in the C headers.
namespace devmat::ops {
namespace detail {
[[noreturn]] void refuse_devices(const Tensor& a, const char* a_name, const Tensor& b, const char* b_name);
[[noreturn]] void refuse_dtypes(const Tensor& a, const char* a_name, const Tensor& b, const char* b_name);
[[noreturn]] void refuse_output(const Tensor& output, const char* name);
[[noreturn]] void refuse_non_float(DType dtype, const char* name);
[[noreturn]] void refuse_non_integer(DType dtype, const char* name);
}  // namespace detail

inline void require_same_device(const Tensor& a, const char* a_name, const Tensor& b, const char* b_name) {
  if (a.device() != b.device()) detail::refuse_devices(a, a_name, b, b_name);
}

inline void require_same_dtype(const Tensor& a, const char* a_name, const Tensor& b, const char* b_name) {
  if (a.dtype() != b.dtype()) detail::refuse_dtypes(a, a_name, b, b_name);
}

inline void require_float(DType dtype, const char* name) {
  if (!is_float(dtype)) detail::refuse_non_float(dtype, name);
}

inline void require_integer(DType dtype, const char* name) {
  if (!is_integer(dtype)) detail::refuse_non_integer(dtype, name);
}

inline void require_writable(const Tensor& output, const char* name) {
  if (output.read_only() || output.overlaps_itself()) detail::refuse_output(output, name);
}

bool broadcasts_to(const Shape& shape, const Shape& target) noexcept;

void require_shape(const Tensor& output, const char* name, const Shape& shape);

// Refuses, in strict mode, a read-back that the user may not know of. `what` completes "... would".
void require_not_strict(const Tensor& tensor, const char* what);

}  // namespace devmat::ops
