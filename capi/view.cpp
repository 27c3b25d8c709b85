#include "handles.hpp"
#include "ops/views.hpp"

using namespace devmat;
using namespace devmat::capi;

devmat_status devmat_tensor_transpose(const devmat_tensor* t, int32_t dim0, int32_t dim1, devmat_tensor** out) {
  return produce(out, [&] { return ops::transpose(get(t, "t"), dim0, dim1); });
}

devmat_status devmat_tensor_permute(const devmat_tensor* t, const int32_t* axes, int32_t count, devmat_tensor** out) {
  return produce(out, [&] { return ops::permute(get(t, "t"), get_axes(axes, count)); });
}

devmat_status devmat_tensor_reshape(const devmat_tensor* t, const int64_t* shape, int32_t ndim, devmat_tensor** out) {
  return produce(out, [&] { return ops::reshape(get(t, "t"), get_shape(shape, ndim)); });
}

devmat_status devmat_tensor_slice(const devmat_tensor* t, int32_t axis, int64_t start, int64_t stop, int64_t step,
                                  devmat_tensor** out) {
  return produce(out, [&] { return ops::slice(get(t, "t"), axis, start, stop, step); });
}

devmat_status devmat_tensor_select(const devmat_tensor* t, int32_t axis, int64_t index, devmat_tensor** out) {
  return produce(out, [&] { return ops::select(get(t, "t"), axis, index); });
}

devmat_status devmat_tensor_broadcast(const devmat_tensor* t, const int64_t* shape, int32_t ndim, devmat_tensor** out) {
  return produce(out, [&] { return ops::broadcast_to(get(t, "t"), get_shape(shape, ndim)); });
}
