#include "core/error.hpp"
#include "nn/layers.hpp"
#include "ops/create.hpp"

namespace devmat::nn {
namespace {

void require_positive(int64_t size, const char* name, LayerKind kind) {
  if (size <= 0) fail(Status::kShape, "{} is {}; a {} needs 1 or more", name, size, kind);
}

}  // namespace

Ref<const Layer> make_layer(const LayerOptions& options) {
  switch (options.kind) {
    case LayerKind::kLinear: require_positive(options.inputs, "inputs", options.kind); [[fallthrough]];
    case LayerKind::kLazyLinear:
      require_positive(options.outputs, "outputs", options.kind);
      return make_linear(options.outputs, options.bias);
    case LayerKind::kNorm:
      require_positive(options.inputs, "inputs", options.kind);
      if (!(options.epsilon > 0 && options.epsilon < HUGE_VAL)) {
        fail(Status::kInvalidArgument, "epsilon is {}; it must be above 0, such as 1e-5", options.epsilon);
      }
      return make_layer_norm(options.epsilon, options.bias);
    case LayerKind::kDropout:
      if (!(options.probability >= 0 && options.probability <= 1)) {
        fail(Status::kInvalidArgument, "probability is {}; it must be from 0 to 1", options.probability);
      }
      return make_dropout(options.probability);
    case LayerKind::kFlatten: return make_flatten();
    default: return make_activation(options.kind);
  }
}

LayerState with_size(const Layer& layer, LayerState state, int64_t inputs, Stream& stream) {
  for (size_t i = 0; i < layer.parameter_count(); ++i) {
    state.parameters.push_back({ops::empty(layer.parameter_shape(i, inputs), state.dtype, stream)});
  }
  return state;
}

}  // namespace devmat::nn
