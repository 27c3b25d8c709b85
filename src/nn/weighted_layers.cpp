#include <cmath>

#include "core/error.hpp"
#include "nn/layers.hpp"
#include "nn/seeds.hpp"
#include "ops/create.hpp"
#include "ops/elementwise.hpp"
#include "ops/layers.hpp"
#include "ops/matmul.hpp"
#include "ops/norm.hpp"
#include "ops/reduce.hpp"
#include "ops/sequence.hpp"
#include "ops/views.hpp"

namespace devmat::nn {
namespace {

// A matrix with a row for each line along the last dimension, which is not empty.
Tensor as_rows(const Tensor& tensor, Stream& stream) {
  return reshaped(tensor, {tensor.size() / tensor.shape().back(), tensor.shape().back()}, stream);
}

void sum_rows_into(const Parameter& parameter, const Tensor& terms, const Backward& pass) {
  const Tensor& gradient = *parameter.gradient;
  const Tensor sum = ops::reduce(ReduceOp::kSum, as_rows(terms, pass.stream), Dims{0}, false, &pass.stream,
                                 pass.accumulate ? nullptr : &gradient);
  if (pass.accumulate) ops::binary(BinaryOp::kAdd, gradient, sum, &pass.stream, &gradient);
}

class Weighted : public Layer {
 public:
  size_t parameter_count() const final { return bias_ ? 2 : 1; }

 protected:
  explicit Weighted(bool bias) noexcept : bias_(bias) {}
  const char* bias_text() const noexcept { return bias_ ? "" : ", bias=False"; }

 private:
  bool bias_;
};

class Linear final : public Weighted {
 public:
  Linear(int64_t outputs, bool bias) noexcept : Weighted(bias), outputs_(outputs) {}

  std::string describe(const LayerState& state) const override {
    if (state.parameters.empty()) return format("LazyLinear({}{})", outputs_, bias_text());
    return format("Linear({}, {}{})", state.inputs(), outputs_, bias_text());
  }

  Shape output_shape(const Shape& input) const override {
    Shape shape = input;
    shape[shape.size() - 1] = outputs_;
    return shape;
  }

  Shape parameter_shape(size_t index, int64_t inputs) const override {
    return index == 0 ? Shape{outputs_, inputs} : Shape{outputs_};
  }

  void draw(const LayerState& state, Stream& stream) const override {
    // With the shape in the seed, layers that were all given one seed still differ.
    const uint64_t seed = derive(derive(state.seed, state.inputs()), outputs_);
    const auto inputs = static_cast<double>(state.inputs());
    const bool by_default = state.initializer == Initializer::kDefault;
    const double bound = std::sqrt(by_default ? 1 / inputs : 6 / (inputs + static_cast<double>(outputs_)));
    if (state.initializer == Initializer::kKaiming) {
      ops::normal_into(0, std::sqrt(2 / inputs), {seed}, state.weight(), &stream);
    } else {
      ops::uniform_into(-bound, bound, {seed}, state.weight(), &stream);
    }
    if (state.bias() == nullptr) return;
    if (!by_default) return ops::fill(*state.bias(), 0, &stream);
    ops::uniform_into(-bound, bound, {derive(seed, 0)}, *state.bias(), &stream);
  }

  bool fuses() const override { return true; }

  Tensor forward(const Tensor& x, const LayerState& state, const Forward& pass,
                 std::optional<Tensor>& kept) const override {
    if (pass.training) kept = x;
    // A row's prediction should not depend on the other rows.
    const ops::Extras extras{.bias = state.bias(), .activation = pass.fused, .relaxed = pass.training.has_value()};
    return ops::matmul(x, ops::transpose(state.weight(), 0, 1), &pass.stream, extras);
  }

  std::optional<Tensor> backward(const Tensor& upstream, const std::optional<Tensor>& kept, const LayerState& state,
                                 const Backward& pass) const override {
    const Tensor dy = as_rows(upstream, pass.stream);
    ops::gemm(1, ops::transpose(dy, 0, 1), as_rows(*kept, pass.stream), pass.accumulate ? 1 : 0,
              *state.parameters[0].gradient, &pass.stream, {.relaxed = true});
    if (state.bias() != nullptr) sum_rows_into(state.parameters[1], dy, pass);
    if (!pass.wants_input_gradient) return std::nullopt;
    return reshaped(ops::matmul(dy, state.weight(), &pass.stream, {.relaxed = true}), kept->shape(), pass.stream);
  }

 private:
  int64_t outputs_;
};

class Norm final : public Weighted {
 public:
  Norm(double epsilon, bool bias) noexcept : Weighted(bias), epsilon_(epsilon) {}

  std::string describe(const LayerState& state) const override {
    return format("LayerNorm({}, eps={}{})", state.inputs(), epsilon_, bias_text());
  }

  Shape parameter_shape(size_t, int64_t inputs) const override { return {inputs}; }

  void draw(const LayerState& state, Stream& stream) const override {
    ops::fill(state.weight(), 1, &stream);
    if (state.bias() != nullptr) ops::fill(*state.bias(), 0, &stream);
  }

  Tensor forward(const Tensor& x, const LayerState& state, const Forward& pass,
                 std::optional<Tensor>& kept) const override {
    if (pass.training) kept = x;
    return ops::layer_norm(x, &state.weight(), state.bias(), epsilon_, &pass.stream);
  }

  std::optional<Tensor> backward(const Tensor& upstream, const std::optional<Tensor>& kept, const LayerState& state,
                                 const Backward& pass) const override {
    const ops::LayerNormGradients gradients =
        ops::layer_norm_backward(upstream, *kept, state.weight(), epsilon_, pass.stream);
    sum_rows_into(state.parameters[0], gradients.weight_terms, pass);
    if (state.bias() != nullptr) sum_rows_into(state.parameters[1], upstream, pass);
    return gradients.input;
  }

 private:
  double epsilon_;
};

}  // namespace

Ref<const Layer> make_linear(int64_t outputs, bool bias) { return make_ref<Linear>(outputs, bias); }

Ref<const Layer> make_layer_norm(double epsilon, bool bias) { return make_ref<Norm>(epsilon, bias); }

}  // namespace devmat::nn
