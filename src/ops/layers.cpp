#include "ops/layers.hpp"

#include "core/error.hpp"
#include "ops/checks.hpp"
#include "ops/copy.hpp"
#include "ops/create.hpp"
#include "ops/norm.hpp"

namespace devmat::ops {
namespace {

void require_alike(const Tensor& a, const char* a_name, const Tensor& b, const char* b_name, const Shape& b_shape) {
  require_same_device(a, a_name, b, b_name);
  require_same_dtype(a, a_name, b, b_name);
  if (b.shape() != b_shape) {
    fail(Status::kShape, "{} is {} and {} is {}; {} must be {}", a_name, a.shape(), b_name, b.shape(), b_name, b_shape);
  }
}

void require_gradient_of(const Tensor& x, const Tensor& upstream) {
  require_trainable(x.dtype(), "x");
  require_alike(x, "x", upstream, "the gradient", x.shape());
}

}  // namespace

void require_trainable(DType dtype, const char* name) {
  if (dtype == DType::kFloat32 || dtype == DType::kFloat64) return;
  fail(Status::kDType,
       "{} is {}, but training needs float32 or float64; convert tensors with devmat_tensor_cast(), and a model with "
       "devmat_model_to()",
       name, dtype);
}

Tensor activation_backward(Derivative derivative, const Tensor& upstream, const Tensor& kept, double probability,
                           Stream& stream) {
  require_gradient_of(kept, upstream);
  const Tensor g = contiguous(upstream, &stream);
  const Tensor at = contiguous(kept, &stream);
  Tensor result = empty(g.shape(), g.dtype(), stream);
  if (result.size() == 0) return result;
  stream.submit(ActivationBackward{result.data(), g.data(), at.data(), g.size(), g.dtype(), derivative, probability},
                {result.write(), g.read(), at.read()});
  return result;
}

LayerNormGradients layer_norm_backward(const Tensor& upstream, const Tensor& x, const Tensor& weight, double epsilon,
                                       Stream& stream) {
  check_norm_operands(x, &weight, nullptr);
  const int64_t width = x.shape().back();
  require_gradient_of(x, upstream);
  const Tensor g = contiguous(upstream, &stream);
  const Tensor input = contiguous(x, &stream);
  const Tensor gain = contiguous(weight, &stream);
  LayerNormGradients result{empty(x.shape(), x.dtype(), stream), empty(x.shape(), x.dtype(), stream)};
  if (x.size() == 0) return result;
  stream.submit(LayerNormBackward{result.input.data(), result.weight_terms.data(), g.data(), input.data(), gain.data(),
                                  x.size() / width, width, epsilon, x.dtype()},
                {result.input.write(), result.weight_terms.write(), g.read(), input.read(), gain.read()});
  return result;
}

}  // namespace devmat::ops
