#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/streams/stream.hpp"
#include "core/tensor.hpp"

// X(enumerator, name, ABI suffix, ABI value).
#define DEVMAT_LAYERS(X)                     \
  X(kSequential, Sequential, SEQUENTIAL, 1)  \
  X(kLinear, Linear, LINEAR, 2)              \
  X(kLazyLinear, LazyLinear, LAZY_LINEAR, 3) \
  X(kRelu, ReLU, RELU, 4)                    \
  X(kGelu, GELU, GELU, 5)                    \
  X(kGeluTanh, GELU, GELU_TANH, 6)           \
  X(kTanh, Tanh, TANH, 7)                    \
  X(kSigmoid, Sigmoid, SIGMOID, 8)           \
  X(kNorm, LayerNorm, LAYER_NORM, 9)         \
  X(kDropout, Dropout, DROPOUT, 10)          \
  X(kFlatten, Flatten, FLATTEN, 11)

#define DEVMAT_INITIALIZERS(X)     \
  X(kDefault, default, DEFAULT, 0) \
  X(kXavier, xavier, XAVIER, 1)    \
  X(kKaiming, kaiming, KAIMING, 2)

namespace devmat::nn {

DEVMAT_DEFINE_OPS(LayerKind, DEVMAT_LAYERS)
DEVMAT_DEFINE_OPS(Initializer, DEVMAT_INITIALIZERS)

// A layer has none of these, the first, or both.
inline constexpr const char* kParameterNames[] = {"weight", "bias"};

// Its tensors are row-major, and alike in shape, dtype and device.
struct Parameter {
  Tensor value;
  std::optional<Tensor> gradient = {};
  std::vector<Tensor> moments = {};

  // What a step changes: the value, then the moments.
  size_t tensor_count() const noexcept { return 1 + moments.size(); }
  const Tensor& tensor(size_t part) const noexcept { return part == 0 ? value : moments[part - 1]; }
};

// All that can change in a layer. A copy shares the tensors.
struct LayerState {
  Device device;
  DType dtype;
  Initializer initializer;
  uint64_t seed;
  std::vector<Parameter> parameters = {};       // none in a lazy layer, until it has a size
  std::optional<OptimizerKind> optimizer = {};  // whose moments and steps these are
  int64_t steps = 0;

  const Tensor& weight() const noexcept { return parameters[0].value; }
  const Tensor* bias() const noexcept { return parameters.size() > 1 ? &parameters[1].value : nullptr; }
  // The last size of an input. The layer must have its parameters.
  int64_t inputs() const noexcept { return weight().shape().back(); }
};

struct LayerOptions {
  LayerKind kind;
  bool bias;
  int64_t inputs;
  int64_t outputs;
  double probability;
  double epsilon;
};

// How a training pass draws Dropout's masks. A share of a batch gets the masks that it would have in the whole.
struct Noise {
  uint64_t seed;
  int64_t first_row = 0;
};

struct Forward {
  Stream& stream;
  std::optional<Noise> training;  // nothing in a prediction
  Activation fused;               // the next layer's, for one that fuses()
};

struct Backward {
  Stream& stream;
  bool accumulate;
  bool wants_input_gradient;  // always, from a layer without parameters
};

// What a layer computes. It never changes, so threads and devices share it. Inputs have been checked.
class Layer : public RefCounted {
 public:
  virtual std::string describe(const LayerState& state) const = 0;
  virtual Shape output_shape(const Shape& input) const { return input; }

  virtual size_t parameter_count() const { return 0; }
  virtual Shape parameter_shape(size_t /*index*/, int64_t /*inputs*/) const { return {}; }
  // Gives the parameters their first values.
  virtual void draw(const LayerState& /*state*/, Stream& /*stream*/) const {}

  // What the layer before may apply in this one's place, and whether this one can do so for the next.
  virtual Activation activation() const { return Activation::kNone; }
  virtual bool fuses() const { return false; }

  // Whether backward() reads the elements of what forward() keeps, and not only its shape.
  virtual bool reads_kept() const { return true; }

  // In training, `kept` gets what backward() needs.
  virtual Tensor forward(const Tensor& x, const LayerState& state, const Forward& pass,
                         std::optional<Tensor>& kept) const = 0;
  // Writes the parameters' gradients, and returns the input's if that is wanted.
  virtual std::optional<Tensor> backward(const Tensor& upstream, const std::optional<Tensor>& kept,
                                         const LayerState& state, const Backward& pass) const = 0;
};

// For any kind but a sequence.
Ref<const Layer> make_layer(const LayerOptions& options);

// `state` with new parameters, whose values are undefined.
LayerState with_size(const Layer& layer, LayerState state, int64_t inputs, Stream& stream);

}  // namespace devmat::nn
