#include "model.hpp"

#include "named.hpp"
#include "nn/model_api.hpp"
#include "operations.hpp"
#include "structs.hpp"

using namespace devmat;
using namespace devmat::capi;

#define DEVMAT_X(id, name, abi, value) static_assert(DEVMAT_LAYER_##abi == value);
DEVMAT_LAYERS(DEVMAT_X)
#undef DEVMAT_X
#define DEVMAT_X(id, name, abi, value) static_assert(DEVMAT_INITIALIZER_##abi == value);
DEVMAT_INITIALIZERS(DEVMAT_X)
#undef DEVMAT_X
static_assert(DEVMAT_PARAMETER_SECOND_MOMENT == static_cast<int32_t>(nn::Part::kSecondMoment));

devmat_status devmat_model_create(const devmat_layer_options* options, devmat_stream* stream, devmat_model** out) {
  return produce(out, [&] {
    const devmat_layer_options o = get_struct(options, "options");
    return nn::create({get_code<nn::LayerKind>(o.kind, "kind", "LAYER"), o.no_bias == 0, o.inputs, o.outputs,
                       o.probability, o.epsilon != 0 ? o.epsilon : 1e-5},
                      {get_device(o.device), o.dtype != 0 ? get_dtype(o.dtype) : DType::kFloat32,
                       get_code<nn::Initializer>(o.initializer, "initializer", "INITIALIZER"), o.seed},
                      get_optional(stream));
  });
}

void devmat_model_release(devmat_model* model) { delete model; }

devmat_status devmat_model_append(devmat_model* model, const char* name, devmat_model* layer) {
  return guard([&] {
    get(model, "model")
        ->append(name != nullptr ? std::optional<std::string_view>(name) : std::nullopt, get(layer, "layer"));
  });
}

devmat_status devmat_model_layer_count(const devmat_model* model, int32_t* out) {
  return produce(out, [&] { return get(model, "model")->layer_count(); });
}

devmat_status devmat_model_layer(const devmat_model* model, int32_t index, devmat_model** out) {
  return produce(out, [&] { return get(model, "model")->layer(index); });
}

devmat_status devmat_model_to_string(const devmat_model* model, char** out) {
  return produce(out, [&] { return get(model, "model")->describe(); });
}

devmat_status devmat_model_device(const devmat_model* model, devmat_device* out) {
  return produce(out, [&] { return get(model, "model")->device().value(); });
}

devmat_status devmat_model_to(devmat_model* model, devmat_device device, devmat_dtype dtype, devmat_stream* stream) {
  return guard([&] {
    nn::to(*get(model, "model"), get_device(device), dtype != 0 ? std::optional(get_dtype(dtype)) : std::nullopt,
           get_optional(stream));
  });
}

devmat_status devmat_model_initialize(devmat_model* model, devmat_initializer initializer, uint64_t seed,
                                      devmat_stream* stream) {
  return guard([&] {
    nn::initialize(*get(model, "model"), get_code<nn::Initializer>(initializer, "initializer", "INITIALIZER"), seed,
                   get_optional(stream));
  });
}

devmat_status devmat_model_predict(const devmat_model* model, const devmat_tensor* x, devmat_stream* stream,
                                   devmat_tensor** out) {
  return produce(out, [&] { return nn::predict(*get(model, "model"), get(x, "x"), get_optional(stream)); });
}

devmat_status devmat_model_parameter_count(const devmat_model* model, int32_t* out) {
  return produce(out, [&] { return static_cast<int32_t>(get(model, "model")->parameter_names()->size()); });
}

devmat_status devmat_model_parameter_name(const devmat_model* model, int32_t index, char** out) {
  return produce(out, [&] {
    const auto names = get(model, "model")->parameter_names();
    if (index < 0 || index >= std::ssize(*names)) {
      fail(Status::kIndex, "index {} is out of range for {} parameters", index, names->size());
    }
    return (*names)[index];
  });
}

devmat_status devmat_model_parameter(const devmat_model* model, const char* name, devmat_parameter_part part,
                                     devmat_tensor** out) {
  return produce(out, [&] {
    if (part < DEVMAT_PARAMETER_VALUE || part > DEVMAT_PARAMETER_SECOND_MOMENT) refuse_code(part, "part", "PARAMETER");
    return nn::parameter(*get(model, "model"), non_null(name, "name"), static_cast<nn::Part>(part));
  });
}

devmat_status devmat_model_load_state(devmat_model* model, const char* const* names,
                                      const devmat_tensor* const* tensors, int32_t count, uint32_t flags,
                                      devmat_stream* stream) {
  return guard([&] {
    nn::load_state(*get(model, "model"), get_named(names, tensors, count), get_flags(flags, DEVMAT_LOAD_CAST) != 0,
                   get_optional(stream));
  });
}
