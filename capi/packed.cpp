#include "packed.hpp"

#include <algorithm>
#include <cstring>

#include "operations.hpp"
#include "ops/packed.hpp"
#include "ops/views.hpp"

using namespace devmat;
using namespace devmat::capi;

namespace {

constexpr WeightFormat kFormats[] = {
#define DEVMAT_X(id, ...) WeightFormat::id,
    DEVMAT_FLOAT_DTYPES(DEVMAT_X) DEVMAT_BLOCK_FORMATS(DEVMAT_X)
#undef DEVMAT_X
};

#define DEVMAT_X(id, name, abi, ...) \
  static_assert(static_cast<int32_t>(WeightFormat::id) == DEVMAT_WEIGHT_FORMAT_##abi);
DEVMAT_BLOCK_FORMATS(DEVMAT_X)
#undef DEVMAT_X

WeightFormat get_format(devmat_weight_format code) {
  const auto format = static_cast<WeightFormat>(code);
  if (std::ranges::count(kFormats, format) == 0) {
    fail(Status::kInvalidArgument, "{} is no weight format; pass one of DEVMAT_WEIGHT_FORMAT_*", code);
  }
  return format;
}

}  // namespace

const char* devmat_weight_format_name(devmat_weight_format format) {
  const auto value = static_cast<WeightFormat>(format);
  return std::ranges::count(kFormats, value) != 0 ? to_string(value) : "unknown";
}

devmat_status devmat_weight_format_parse(const char* name, devmat_weight_format* out) {
  return produce(out, [&] {
    std::string lower = non_null(name, "name");
    for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    std::string names;
    for (const WeightFormat format : kFormats) {
      if (lower == to_string(format)) return static_cast<devmat_weight_format>(format);
      names.append(names.empty() ? "" : ", ").append(to_string(format));
    }
    fail(Status::kInvalidArgument, "{} is no weight format; choose from: {}", quote(name), names);
  });
}

devmat_status devmat_pack(const devmat_tensor* b, devmat_stream* stream, devmat_packed** out) {
  return produce(out, [&] {
    const Tensor& matrix = get(b, "b");
    if (matrix.ndim() != 2) fail(Status::kShape, "b is {}; only a matrix can be packed", matrix.shape());
    return ops::pack(ops::transpose(matrix, 0, 1), get_optional(stream));
  });
}

devmat_status devmat_pack_weight(const devmat_tensor* weight, devmat_stream* stream, devmat_packed** out) {
  return produce(out, [&] { return ops::pack(get(weight, "weight"), get_optional(stream)); });
}

void devmat_packed_release(devmat_packed* packed) { delete packed; }

devmat_status devmat_quantize(const devmat_tensor* weight, devmat_weight_format format, devmat_stream* stream,
                              devmat_packed** out) {
  return produce(out, [&] { return ops::quantize(get(weight, "weight"), get_format(format), get_optional(stream)); });
}

devmat_status devmat_packed_from_host(const void* data, size_t bytes, const int64_t* shape, int32_t ndim,
                                      devmat_weight_format format, devmat_device device, devmat_stream* stream,
                                      devmat_packed** out) {
  return produce(out, [&] {
    return ops::packed_from_host(data, bytes, get_shape(shape, ndim), get_format(format), get_device(device),
                                 get_optional(stream));
  });
}

devmat_status devmat_packed_to_host(const devmat_packed* weight, void* data, size_t bytes, devmat_stream* stream) {
  return guard([&] { ops::to_host(get(weight, "weight"), data, bytes, get_optional(stream)); });
}

devmat_status devmat_packed_to(const devmat_packed* weight, devmat_device device, devmat_stream* stream,
                               devmat_packed** out) {
  return produce(out, [&] { return ops::to(get(weight, "weight"), get_device(device), get_optional(stream)); });
}

int32_t devmat_packed_ndim(const devmat_packed* weight) { return weight != nullptr ? weight->value.shape().size() : 0; }

const int64_t* devmat_packed_shape(const devmat_packed* weight) {
  return weight != nullptr ? weight->value.shape().begin() : nullptr;
}

devmat_weight_format devmat_packed_format(const devmat_packed* weight) {
  return weight != nullptr ? static_cast<devmat_weight_format>(weight->value.format()) : 0;
}

devmat_device devmat_packed_device(const devmat_packed* weight) {
  return weight != nullptr ? weight->value.device().value() : 0;
}

size_t devmat_packed_bytes(const devmat_packed* weight) {
  return weight != nullptr ? stored_bytes(weight->value.format(), element_count(weight->value.shape())) : 0;
}

devmat_status devmat_dequantize(const devmat_packed* weight, devmat_stream* stream, devmat_tensor** out) {
  return produce(out, [&] { return ops::dequantize(get(weight, "weight"), get_optional(stream)); });
}

devmat_status devmat_dequantize_into(const devmat_packed* weight, devmat_tensor* result, devmat_stream* stream) {
  return guard([&] { ops::dequantize(get(weight, "weight"), get_optional(stream), get_result(result)); });
}

devmat_status devmat_gather_rows_packed(const devmat_packed* weight, const devmat_tensor* indices,
                                        devmat_stream* stream, devmat_tensor** out) {
  return produce(
      out, [&] { return ops::gather_rows(get(weight, "weight"), get(indices, "indices"), get_optional(stream)); });
}

devmat_status devmat_gather_rows_packed_into(const devmat_packed* weight, const devmat_tensor* indices,
                                             devmat_tensor* result, devmat_stream* stream) {
  return guard([&] {
    ops::gather_rows(get(weight, "weight"), get(indices, "indices"), get_optional(stream), get_result(result));
  });
}
