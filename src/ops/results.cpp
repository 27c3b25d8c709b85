#include "ops/results.hpp"

#include "core/error.hpp"
#include "ops/checks.hpp"
#include "ops/copy.hpp"
#include "ops/create.hpp"
#include "ops/views.hpp"

namespace devmat::ops {

Tensor result_for(const Tensor* into, const Shape& shape, DType dtype, Stream& stream, const char* name) {
  if (into == nullptr) return empty(shape, dtype, stream);
  if (into->device() != stream.device()) {
    fail(Status::kDeviceMismatch, "{} is on {} but the operands are on {}; move one with devmat_tensor_to()", name,
         into->device(), stream.device());
  }
  if (into->dtype() != dtype) {
    fail(Status::kDType,
         "{} is {} but the operation gives {}; write to a tensor of that dtype, then convert it with "
         "devmat_tensor_cast()",
         name, into->dtype(), dtype);
  }
  if (into->shape() != shape) {
    fail(Status::kShape, "{} has shape {} but the operation gives {}", name, into->shape(), shape);
  }
  require_writable(*into, name);
  return *into;
}

Tensor line_starts(const Tensor& tensor, int32_t axis) { return select(tensor, axis, 0); }

Tensor copy_with_dense_lines(const Tensor& tensor, int32_t axis, Stream& stream) {
  return transpose(clone(transpose(tensor, axis, -1), tensor.device(), &stream), axis, -1);
}

}  // namespace devmat::ops
