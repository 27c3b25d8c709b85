#include "handles.hpp"
#include "ops/copy.hpp"

using namespace devmat;
using namespace devmat::capi;

devmat_status devmat_tensor_to(const devmat_tensor* t, devmat_device device, devmat_stream* stream,
                               devmat_tensor** out) {
  return produce(out, [&] { return ops::to(get(t, "t"), get_device(device), get_optional(stream)); });
}

devmat_status devmat_tensor_clone(const devmat_tensor* t, devmat_device device, devmat_stream* stream,
                                  devmat_tensor** out) {
  return produce(out, [&] { return ops::clone(get(t, "t"), get_device(device), get_optional(stream)); });
}

devmat_status devmat_tensor_contiguous(const devmat_tensor* t, devmat_stream* stream, devmat_tensor** out) {
  return produce(out, [&] { return ops::contiguous(get(t, "t"), get_optional(stream)); });
}

devmat_status devmat_tensor_copy_into(const devmat_tensor* t, devmat_tensor* result, devmat_stream* stream) {
  return guard([&] { ops::copy(get(result, "result"), get(t, "t"), get_optional(stream)); });
}

devmat_status devmat_tensor_from_host_into(const void* data, size_t bytes, devmat_tensor* result,
                                           devmat_stream* stream) {
  return guard([&] { ops::copy_from_host(get(result, "result"), data, bytes, get_optional(stream)); });
}

devmat_status devmat_tensor_to_host(const devmat_tensor* t, void* data, size_t bytes, devmat_stream* stream) {
  return guard([&] { ops::to_host(get(t, "t"), data, bytes, get_optional(stream)); });
}

devmat_status devmat_tensor_item(const devmat_tensor* t, devmat_stream* stream, double* out) {
  return produce(out, [&] { return ops::item(get(t, "t"), get_optional(stream)); });
}

devmat_status devmat_tensor_item_int(const devmat_tensor* t, devmat_stream* stream, int64_t* out) {
  return produce(out, [&] { return ops::integer_item(get(t, "t"), get_optional(stream)); });
}
