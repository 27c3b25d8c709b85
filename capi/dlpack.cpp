#include "io/dlpack/dlpack.hpp"

#include "handles.hpp"

using namespace devmat;
using namespace devmat::capi;

namespace {

template <class Managed>
devmat_status import_from(Managed* managed, devmat_stream* stream, devmat_tensor** out, const char* call) {
  bool needs_producer = false;
  const auto body = [&] {
    io::dlpack::Import made = io::dlpack::borrow(*non_null(managed, "managed"), get_optional(stream));
    needs_producer = made.needs_producer;
    return std::move(made.tensor);
  };
  const devmat_status status = produce(out, body, call);
  if (status == DEVMAT_OK) io::dlpack::adopt((*out)->value, needs_producer, managed);
  return status;
}

template <class Managed>
devmat_status export_to(const devmat_tensor* t, uint32_t flags, devmat_stream* stream, Managed** out,
                        const char* call) {
  const auto body = [&] {
    *non_null(out, "out") = nullptr;
    const bool synchronize = get_flags(flags, DEVMAT_DLPACK_NO_SYNC) == 0;
    *out = io::dlpack::lend<Managed>(get(t, "t"), synchronize, get_optional(stream));
  };
  return guard(body, call);
}

}  // namespace

devmat_status devmat_tensor_from_dlpack(DLManagedTensorVersioned* managed, devmat_stream* stream, devmat_tensor** out) {
  return import_from(managed, stream, out, __func__);
}

devmat_status devmat_tensor_from_dlpack_legacy(DLManagedTensor* managed, devmat_stream* stream, devmat_tensor** out) {
  return import_from(managed, stream, out, __func__);
}

devmat_status devmat_tensor_to_dlpack(const devmat_tensor* t, uint32_t flags, devmat_stream* stream,
                                      DLManagedTensorVersioned** out) {
  return export_to(t, flags, stream, out, __func__);
}

devmat_status devmat_tensor_to_dlpack_legacy(const devmat_tensor* t, uint32_t flags, devmat_stream* stream,
                                             DLManagedTensor** out) {
  return export_to(t, flags, stream, out, __func__);
}

void devmat_dlpack_release(DLManagedTensorVersioned* managed) {
  io::dlpack::release<DLManagedTensorVersioned>(managed);
}

void devmat_dlpack_release_legacy(DLManagedTensor* managed) { io::dlpack::release<DLManagedTensor>(managed); }
