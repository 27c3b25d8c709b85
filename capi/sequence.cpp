#include "ops/sequence.hpp"

#include "handles.hpp"

using namespace devmat;
using namespace devmat::capi;

devmat_status devmat_tensor_arange(double start, double stop, double step, devmat_dtype dtype, devmat_device device,
                                   devmat_stream* stream, devmat_tensor** out) {
  return produce(
      out, [&] { return ops::arange(start, stop, step, get_dtype(dtype), get_device(device), get_optional(stream)); });
}

devmat_status devmat_tensor_arange_into(double start, double step, devmat_tensor* result, devmat_stream* stream) {
  return guard([&] { ops::arange_into(start, step, get(result, "result"), get_optional(stream)); });
}

devmat_status devmat_tensor_identity(int64_t size, devmat_dtype dtype, devmat_device device, devmat_stream* stream,
                                     devmat_tensor** out) {
  return produce(out, [&] { return ops::identity(size, get_dtype(dtype), get_device(device), get_optional(stream)); });
}

devmat_status devmat_tensor_identity_into(devmat_tensor* result, devmat_stream* stream) {
  return guard([&] { ops::identity_into(get(result, "result"), get_optional(stream)); });
}

devmat_status devmat_tensor_uniform(double low, double high, uint64_t seed, uint64_t offset, const int64_t* shape,
                                    int32_t ndim, devmat_dtype dtype, devmat_device device, devmat_stream* stream,
                                    devmat_tensor** out) {
  return produce(out, [&] {
    return ops::uniform(low, high, {seed, offset}, get_shape(shape, ndim), get_dtype(dtype), get_device(device),
                        get_optional(stream));
  });
}

devmat_status devmat_tensor_uniform_into(double low, double high, uint64_t seed, uint64_t offset, devmat_tensor* result,
                                         devmat_stream* stream) {
  return guard([&] { ops::uniform_into(low, high, {seed, offset}, get(result, "result"), get_optional(stream)); });
}

devmat_status devmat_tensor_normal(double mean, double deviation, uint64_t seed, uint64_t offset, const int64_t* shape,
                                   int32_t ndim, devmat_dtype dtype, devmat_device device, devmat_stream* stream,
                                   devmat_tensor** out) {
  return produce(out, [&] {
    return ops::normal(mean, deviation, {seed, offset}, get_shape(shape, ndim), get_dtype(dtype), get_device(device),
                       get_optional(stream));
  });
}

devmat_status devmat_tensor_normal_into(double mean, double deviation, uint64_t seed, uint64_t offset,
                                        devmat_tensor* result, devmat_stream* stream) {
  return guard([&] { ops::normal_into(mean, deviation, {seed, offset}, get(result, "result"), get_optional(stream)); });
}
