#include "core/error.hpp"
#include "nn/layers.hpp"
#include "ops/copy.hpp"
#include "ops/elementwise.hpp"
#include "ops/layers.hpp"
#include "ops/sequence.hpp"
#include "ops/views.hpp"

// The layers that have no parameters.
namespace devmat::nn {
namespace {

struct Curve {
  LayerKind kind;
  UnaryOp op;
  Derivative derivative;
  bool keeps_output;
  Activation activation;
  const char* arguments;
};

constexpr Curve kCurves[] = {
    {LayerKind::kRelu, UnaryOp::kRelu, Derivative::kRelu, true, Activation::kRelu, ""},
    {LayerKind::kGelu, UnaryOp::kGelu, Derivative::kGelu, false, Activation::kGelu, ""},
    {LayerKind::kGeluTanh, UnaryOp::kGeluTanh, Derivative::kGeluTanh, false, Activation::kGeluTanh,
     "approximate='tanh'"},
    {LayerKind::kTanh, UnaryOp::kTanh, Derivative::kTanh, true, Activation::kNone, ""},
    {LayerKind::kSigmoid, UnaryOp::kSigmoid, Derivative::kSigmoid, true, Activation::kNone, ""},
};

class Elementwise final : public Layer {
 public:
  explicit Elementwise(const Curve& curve) noexcept : curve_(curve) {}

  std::string describe(const LayerState&) const override { return format("{}({})", curve_.kind, curve_.arguments); }
  Activation activation() const override { return curve_.activation; }

  Tensor forward(const Tensor& x, const LayerState&, const Forward& pass, std::optional<Tensor>& kept) const override {
    Tensor y = ops::unary(curve_.op, x, &pass.stream);
    if (pass.training) kept = curve_.keeps_output ? y : x;
    return y;
  }

  std::optional<Tensor> backward(const Tensor& upstream, const std::optional<Tensor>& kept, const LayerState&,
                                 const Backward& pass) const override {
    return ops::activation_backward(curve_.derivative, upstream, *kept, 0, pass.stream);
  }

 private:
  const Curve& curve_;
};

class Dropout final : public Layer {
 public:
  explicit Dropout(double probability) noexcept : probability_(probability) {}

  std::string describe(const LayerState&) const override { return format("Dropout({})", probability_); }

  Tensor forward(const Tensor& x, const LayerState&, const Forward& pass, std::optional<Tensor>& kept) const override {
    if (!pass.training || probability_ == 0 || x.size() == 0) return x;
    const int64_t row_size = x.ndim() > 0 ? x.size() / x.shape()[0] : 1;
    const ops::Draw draw{pass.training->seed, static_cast<uint64_t>(pass.training->first_row * row_size)};
    kept = ops::uniform(0, 1, draw, x.shape(), x.dtype(), x.device(), &pass.stream);
    return ops::activation_backward(Derivative::kDropout, x, *kept, probability_, pass.stream);
  }

  std::optional<Tensor> backward(const Tensor& upstream, const std::optional<Tensor>& kept, const LayerState&,
                                 const Backward& pass) const override {
    return kept ? ops::activation_backward(Derivative::kDropout, upstream, *kept, probability_, pass.stream) : upstream;
  }

 private:
  double probability_;
};

class Flatten final : public Layer {
 public:
  std::string describe(const LayerState&) const override { return "Flatten()"; }
  bool reads_kept() const override { return false; }

  Shape output_shape(const Shape& input) const override {
    if (input.size() < 2) {
      fail(Status::kShape, "Flatten gets shape {}, but needs 2 dimensions or more, with the batch first", input);
    }
    Shape row = input;
    row.erase(0);
    return {input[0], element_count(row)};
  }

  Tensor forward(const Tensor& x, const LayerState&, const Forward& pass, std::optional<Tensor>& kept) const override {
    if (pass.training) kept = x;
    return reshaped(x, output_shape(x.shape()), pass.stream);
  }

  std::optional<Tensor> backward(const Tensor& upstream, const std::optional<Tensor>& kept, const LayerState&,
                                 const Backward& pass) const override {
    return reshaped(upstream, kept->shape(), pass.stream);
  }
};

}  // namespace

Tensor reshaped(const Tensor& tensor, const Shape& shape, Stream& stream) {
  if (tensor.shape() == shape) return tensor;
  if (std::optional<Tensor> view = ops::try_reshape(tensor, shape)) return *std::move(view);
  return ops::reshape(ops::contiguous(tensor, &stream), shape);
}

Ref<const Layer> make_activation(LayerKind kind) {
  for (const Curve& curve : kCurves) {
    if (curve.kind == kind) return make_ref<Elementwise>(curve);
  }
  fail(Status::kInternal, "{} is not an activation", kind);
}

Ref<const Layer> make_dropout(double probability) { return make_ref<Dropout>(probability); }

Ref<const Layer> make_flatten() { return make_ref<Flatten>(); }

}  // namespace devmat::nn
