#include "_cgo_export.h"

/* A cgo.Handle is an integer, and Go must never see it as a pointer. */
static void release(void* context) { devmatGoRelease((uintptr_t)context); }

devmat_status devmat_go_wrap(void* data, const int64_t* shape, const int64_t* strides, int32_t ndim, devmat_dtype dtype,
                             devmat_device device, uint32_t flags, uintptr_t handle, devmat_stream* stream,
                             devmat_tensor** out) {
  return devmat_tensor_wrap(data, shape, strides, ndim, dtype, device, flags, release, (void*)handle, stream, out);
}
