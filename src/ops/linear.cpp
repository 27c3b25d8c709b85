#include "ops/linear.hpp"

#include "core/error.hpp"
#include "ops/checks.hpp"
#include "ops/copy.hpp"
#include "ops/create.hpp"
#include "ops/packed_gemm.hpp"
#include "ops/views.hpp"
#include "runtime/streams.hpp"

namespace devmat::ops {
namespace {

// Checks a layer in its own terms, and gives the tensor for its result.
Tensor layer_result(const Tensor& x, const Shape& weight, const Tensor* bias, Stream* stream, const Tensor* into) {
  require_matrix(weight, "weight");
  if (x.ndim() == 0 || x.shape().back() != weight[1]) {
    fail(Status::kShape, "x is {} but weight is {}; the last size of x must be {}", x.shape(), weight, weight[1]);
  }
  if (into != nullptr) {
    require_same_device(x, "x", *into, "result");
    if (!is_half(x.dtype()) || into->dtype() != DType::kFloat32) require_same_dtype(x, "x", *into, "result");
  }
  if (bias != nullptr) {
    require_same_device(x, "x", *bias, "bias");
    require_same_dtype(into != nullptr ? *into : x, into != nullptr ? "result" : "x", *bias, "bias");
    if (bias->shape() != Shape{weight[0]}) {
      fail(Status::kShape, "bias is {} but weight is {}; bias must be {}", bias->shape(), weight, Shape{weight[0]});
    }
  }
  const Shape shape = product_shape(x, weight[0]);
  if (into == nullptr) return empty(shape, x.dtype(), runtime::stream_for(x.device(), stream));
  require_shape(*into, "result", shape);
  require_writable(*into, "result");
  return *into;
}

}  // namespace

Tensor linear(const Tensor& x, const Tensor& weight, const Tensor* bias, Activation activation, Stream* stream,
              const Tensor* into) {
  require_same_device(x, "x", weight, "weight");
  const bool mixed = x.dtype() == DType::kFloat32 && is_half(weight.dtype());
  if (!mixed) require_same_dtype(x, "x", weight, "weight");
  require_float(x.dtype(), "x");
  Tensor result = layer_result(x, weight.shape(), bias, stream, into);
  if (mixed) {
    const Packed rows(contiguous(weight, stream), weight.shape(), format_of(weight.dtype()), Layout::kRows);
    gemm(1, x, rows, 0, result, stream, {bias, activation});
  } else {
    gemm(1, x, transpose(weight, 0, 1), 0, result, stream, {bias, activation});
  }
  return result;
}

Tensor linear(const Tensor& x, const Packed& weight, const Tensor* bias, Activation activation, Stream* stream,
              const Tensor* into) {
  require_same_device(x, "x", weight, "weight");
  require_suited(x, "x", weight.format(), "weight");
  Tensor result = layer_result(x, weight.shape(), bias, stream, into);
  gemm(1, x, weight, 0, result, stream, {bias, activation});
  return result;
}

}  // namespace devmat::ops
