#include "core/memory/borrowed_buffer.hpp"
#include "handles.hpp"
#include "ops/copy.hpp"
#include "ops/create.hpp"

using namespace devmat;
using namespace devmat::capi;

namespace {

devmat_status filled(double value, const int64_t* shape, int32_t ndim, devmat_dtype dtype, devmat_device device,
                     devmat_stream* stream, devmat_tensor** out, const char* call = __builtin_FUNCTION()) {
  const auto make = [&] {
    return ops::full(get_shape(shape, ndim), value, get_dtype(dtype), get_device(device), get_optional(stream));
  };
  return produce(out, make, call);
}

}  // namespace

devmat_status devmat_tensor_empty(const int64_t* shape, int32_t ndim, devmat_dtype dtype, devmat_device device,
                                  devmat_stream* stream, devmat_tensor** out) {
  return produce(out, [&] {
    return ops::empty(get_shape(shape, ndim), get_dtype(dtype), get_device(device), get_optional(stream));
  });
}

devmat_status devmat_tensor_zeros(const int64_t* shape, int32_t ndim, devmat_dtype dtype, devmat_device device,
                                  devmat_stream* stream, devmat_tensor** out) {
  return filled(0, shape, ndim, dtype, device, stream, out);
}

devmat_status devmat_tensor_ones(const int64_t* shape, int32_t ndim, devmat_dtype dtype, devmat_device device,
                                 devmat_stream* stream, devmat_tensor** out) {
  return filled(1, shape, ndim, dtype, device, stream, out);
}

devmat_status devmat_tensor_full(double value, const int64_t* shape, int32_t ndim, devmat_dtype dtype,
                                 devmat_device device, devmat_stream* stream, devmat_tensor** out) {
  return filled(value, shape, ndim, dtype, device, stream, out);
}

devmat_status devmat_tensor_full_into(double value, devmat_tensor* result, devmat_stream* stream) {
  return guard([&] { ops::fill(get(result, "result"), value, get_optional(stream)); });
}

devmat_status devmat_tensor_empty_pinned(const int64_t* shape, int32_t ndim, devmat_dtype dtype, devmat_device peer,
                                         devmat_tensor** out) {
  return produce(out, [&] { return ops::empty_pinned(get_shape(shape, ndim), get_dtype(dtype), get_device(peer)); });
}

devmat_status devmat_tensor_from_host(const void* data, size_t bytes, const int64_t* shape, int32_t ndim,
                                      devmat_dtype dtype, devmat_device device, devmat_stream* stream,
                                      devmat_tensor** out) {
  return produce(out, [&] {
    return ops::from_host(data, bytes, get_shape(shape, ndim), get_dtype(dtype), get_device(device),
                          get_optional(stream));
  });
}

devmat_status devmat_tensor_wrap(void* data, const int64_t* shape, const int64_t* strides, int32_t ndim,
                                 devmat_dtype dtype, devmat_device device, uint32_t flags, void (*release)(void*),
                                 void* context, devmat_stream* stream, devmat_tensor** out) {
  const devmat_status status = produce(out, [&] {
    return ops::borrow(data, get_shape(shape, ndim), strides, get_dtype(dtype), get_device(device),
                       get_flags(flags, DEVMAT_READ_ONLY) != 0, get_optional(stream));
  });
  if (status == DEVMAT_OK) static_cast<BorrowedBuffer&>((*out)->value.buffer()).on_release(release, context);
  return status;
}

void devmat_tensor_retain(devmat_tensor* t) {
  if (t != nullptr) t->retain();
}

void devmat_tensor_release(devmat_tensor* t) {
  if (t != nullptr) t->release();
}

devmat_device devmat_tensor_device(const devmat_tensor* t) { return t != nullptr ? t->value.device().value() : 0; }

devmat_dtype devmat_tensor_dtype(const devmat_tensor* t) {
  return t != nullptr ? static_cast<devmat_dtype>(t->value.dtype()) : 0;
}

uint32_t devmat_tensor_flags(const devmat_tensor* t) {
  if (t == nullptr) return 0;
  return (t->value.read_only() ? DEVMAT_READ_ONLY : 0) | (t->value.contiguous() ? DEVMAT_TENSOR_CONTIGUOUS : 0) |
         (t->value.buffer().pinned() ? DEVMAT_TENSOR_PINNED : 0);
}

int32_t devmat_tensor_ndim(const devmat_tensor* t) { return t != nullptr ? t->value.ndim() : 0; }

int64_t devmat_tensor_size(const devmat_tensor* t) { return t != nullptr ? t->value.size() : 0; }

const int64_t* devmat_tensor_shape(const devmat_tensor* t) { return t != nullptr ? t->value.shape().begin() : nullptr; }

const int64_t* devmat_tensor_strides(const devmat_tensor* t) {
  return t != nullptr ? t->value.strides().begin() : nullptr;
}

void* devmat_tensor_data(const devmat_tensor* t) { return t != nullptr ? t->value.data() : nullptr; }

devmat_status devmat_tensor_access(const devmat_tensor* t, devmat_access access, devmat_stream* stream, void** out) {
  return produce(out, [&] { return ops::declare_access(get(t, "t"), get_mode(access), get_optional(stream)); });
}
