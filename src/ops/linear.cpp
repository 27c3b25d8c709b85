#include "ops/linear.hpp"

#include "core/error.hpp"
#include "ops/checks.hpp"
#include "ops/copy.hpp"
#include "ops/create.hpp"
#include "ops/views.hpp"
#include "runtime/streams.hpp"

namespace devmat::ops {
namespace {

// Checks a layer in its own terms. The bias has the dtype of `like`.
Extras check_layer(const Tensor& x, const RightOperand& b, const Tensor* bias, Activation activation,
                   const Tensor& like, const char* like_name) {
  require_same_device(x, "x", b.matrix, "weight");
  require_same_dtype(x, "x", b.matrix, "weight");
  require_float(x.dtype(), "x");
  const int64_t inputs = b.matrix.shape()[0];
  const int64_t outputs = b.matrix.shape()[1];
  if (x.ndim() == 0 || x.shape().back() != inputs) {
    fail(Status::kShape, "x is {} but weight is {}; the last size of x must be {}", x.shape(), Shape{outputs, inputs},
         inputs);
  }
  if (bias != nullptr) {
    require_same_device(x, "x", *bias, "bias");
    require_same_dtype(like, like_name, *bias, "bias");
    if (bias->shape() != Shape{outputs}) {
      fail(Status::kShape, "bias is {} but weight is {}; bias must be {}", bias->shape(), Shape{outputs, inputs},
           Shape{outputs});
    }
  }
  return {bias, activation, b.packed};
}

Shape result_shape(const Tensor& x, const RightOperand& b) {
  Shape shape = x.shape();
  shape[shape.size() - 1] = b.matrix.shape()[1];
  return shape;
}

}  // namespace

RightOperand weight_operand(const Tensor& weight) {
  if (weight.ndim() != 2) fail(Status::kShape, "weight is {}; it must be a matrix, (outputs, inputs)", weight.shape());
  return {transpose(weight, 0, 1)};
}

RightOperand pack(const Tensor& b, Stream* stream) {
  require_float(b.dtype(), "b");
  if (b.ndim() != 2) fail(Status::kShape, "b is {}; only a matrix can be packed", b.shape());
  Stream& on = runtime::stream_for(b.device(), stream);
  on.refuse_if_recording("packing");
  const int64_t k = b.shape()[0];
  const int64_t n = b.shape()[1];
  if (b.size() > INT64_MAX / 32) {  // only a broadcast view is this large, and its padded size would overflow
    fail(Status::kOutOfMemory, "{} is out of memory: cannot hold a copy of b, which is {}", b.device(), b.shape());
  }
  const size_t bytes = b.size() > 0 ? on.backend().packed_bytes(b.dtype(), k, n) : 0;
  // Contiguous along K, as a layer's weight is, suits both cuBLAS and a narrow product.
  if (bytes == 0) return weight_operand(clone(transpose(b, 0, 1), b.device(), &on));

  const Tensor storage = empty({static_cast<int64_t>(bytes / item_size(b.dtype()))}, b.dtype(), on);
  b.buffer().wait_for_host(Mode::kRead);
  on.backend().pack(b.dtype(), {b.data(), b.strides()[0], b.strides()[1], 0}, k, n, storage.data());
  return {storage.view({k, n}, {0, 0}), true};
}

Tensor linear(const Tensor& x, const RightOperand& b, const Tensor* bias, Activation activation, Stream* stream) {
  return matmul(x, b.matrix, stream, check_layer(x, b, bias, activation, x, "x"));
}

void linear_into(const Tensor& x, const RightOperand& b, const Tensor* bias, Activation activation,
                 const Tensor& result, Stream* stream) {
  require_same_device(x, "x", result, "result");
  if (!is_half(x.dtype()) || result.dtype() != DType::kFloat32) require_same_dtype(x, "x", result, "result");
  const Extras extras = check_layer(x, b, bias, activation, result, "result");
  require_shape(result, "result", result_shape(x, b));
  require_writable(result, "result");
  gemm(1, x, b.matrix, 0, result, stream, extras);
}

}  // namespace devmat::ops
