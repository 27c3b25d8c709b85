#include "ops/checks.hpp"

#include "core/error.hpp"
#include "runtime/registry.hpp"

namespace devmat::ops {

void detail::refuse_devices(const Tensor& a, const char* a_name, const Tensor& b, const char* b_name) {
  fail(Status::kDeviceMismatch, "{} is on {} but {} is on {}; move one with devmat_tensor_to()", a_name, a.device(),
       b_name, b.device());
}

void detail::refuse_dtypes(const Tensor& a, const char* a_name, const Tensor& b, const char* b_name) {
  fail(Status::kDType, "{} is {} but {} is {}; convert one with devmat_tensor_cast()", a_name, a.dtype(), b_name,
       b.dtype());
}

void detail::refuse_non_float(DType dtype, const char* name) {
  fail(Status::kDType, "{} is {}, not a float type; convert it with devmat_tensor_cast()", name, dtype);
}

void detail::refuse_non_integer(DType dtype, const char* name) {
  fail(Status::kDType, "{} is {}, not an integer type; convert it with devmat_tensor_cast()", name, dtype);
}

void detail::refuse_output(const Tensor& output, const char* name) {
  if (output.read_only()) {
    fail(Status::kInvalidArgument, "{} is read-only; write to a copy from devmat_tensor_clone()", name);
  }
  fail(Status::kInvalidArgument,
       "elements of {} overlap (shape {}, strides {}); write to a copy from devmat_tensor_clone()", name,
       output.shape(), output.strides());
}

bool broadcasts_to(const Shape& shape, const Shape& target) noexcept {
  const int32_t missing = target.size() - shape.size();
  for (int32_t d = 0; missing >= 0 && d < shape.size(); ++d) {
    if (shape[d] != 1 && shape[d] != target[missing + d]) return false;
  }
  return missing >= 0;
}

void require_shape(const Tensor& output, const char* name, const Shape& shape) {
  if (output.shape() != shape) {
    fail(Status::kShape, "{} has shape {} but the result has shape {}", name, output.shape(), shape);
  }
}

void require_not_strict(const Tensor& tensor, const char* what) {
  if (runtime::backend(tensor.device()).strict().load(std::memory_order_relaxed)) {
    fail(Status::kState,
         "{} is in strict mode, and {} would read a tensor back; keep the value on the device, read it with "
         "devmat_tensor_to_host(), or call devmat_device_set_strict() with 0",
         tensor.device(), what);
  }
}

}  // namespace devmat::ops
