/* Views: new tensors over the same memory. Nothing is copied or queued. A negative axis or index counts from the end.
 */
#ifndef DEVMAT_VIEW_H
#define DEVMAT_VIEW_H

#include "devmat/tensor.h"

DEVMAT_BEGIN_DECLS

DEVMAT_API devmat_status devmat_tensor_transpose(const devmat_tensor* t, int32_t dim0, int32_t dim1,
                                                 devmat_tensor** out);

/* Dimension i of the result is dimension axes[i] of `t`. */
DEVMAT_API devmat_status devmat_tensor_permute(const devmat_tensor* t, const int32_t* axes, int32_t count,
                                               devmat_tensor** out);

/* The same elements in row-major order; one size may be -1. If the strides do not allow a view, the status is
 * DEVMAT_ERROR_UNSUPPORTED: reshape the result of devmat_tensor_contiguous() instead. */
DEVMAT_API devmat_status devmat_tensor_reshape(const devmat_tensor* t, const int64_t* shape, int32_t ndim,
                                               devmat_tensor** out);

/* Python's start:stop:step along one axis. Bounds past either end are clipped, so INT64_MIN and INT64_MAX are open
 * ends: (INT64_MAX, INT64_MIN, -1) reverses the axis. */
DEVMAT_API devmat_status devmat_tensor_slice(const devmat_tensor* t, int32_t axis, int64_t start, int64_t stop,
                                             int64_t step, devmat_tensor** out);

/* One index along an axis, which the result no longer has. */
DEVMAT_API devmat_status devmat_tensor_select(const devmat_tensor* t, int32_t axis, int64_t index, devmat_tensor** out);

/* Repeats dimensions of size 1, and adds leading ones, with a stride of 0. A result with repeats cannot be written. */
DEVMAT_API devmat_status devmat_tensor_broadcast(const devmat_tensor* t, const int64_t* shape, int32_t ndim,
                                                 devmat_tensor** out);

DEVMAT_END_DECLS

#endif
