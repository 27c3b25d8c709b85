/* Tensors: reference-counted, strided views of memory on one device. A tensor's layout never changes. */
#ifndef DEVMAT_TENSOR_H
#define DEVMAT_TENSOR_H

#include "devmat/device.h"
#include "devmat/dtype.h"

DEVMAT_BEGIN_DECLS

#define DEVMAT_MAX_DIMS 8

/* Flags of devmat_tensor_flags(). Only the first can be passed to devmat_tensor_wrap(). */
#define DEVMAT_READ_ONLY 1U         /* writes through devmat are refused; views inherit it */
#define DEVMAT_TENSOR_CONTIGUOUS 2U /* row-major, without gaps */
#define DEVMAT_TENSOR_PINNED 4U     /* host memory that a GPU copies asynchronously */

/* New row-major tensors. `shape` may be NULL if `ndim` is 0. The elements of an empty() one are undefined. */
DEVMAT_API devmat_status devmat_tensor_empty(const int64_t* shape, int32_t ndim, devmat_dtype dtype,
                                             devmat_device device, devmat_stream* stream, devmat_tensor** out);
DEVMAT_API devmat_status devmat_tensor_zeros(const int64_t* shape, int32_t ndim, devmat_dtype dtype,
                                             devmat_device device, devmat_stream* stream, devmat_tensor** out);
DEVMAT_API devmat_status devmat_tensor_ones(const int64_t* shape, int32_t ndim, devmat_dtype dtype,
                                            devmat_device device, devmat_stream* stream, devmat_tensor** out);

/* A float dtype rounds `value`. Any other refuses a value that it cannot hold exactly. */
DEVMAT_API devmat_status devmat_tensor_full(double value, const int64_t* shape, int32_t ndim, devmat_dtype dtype,
                                            devmat_device device, devmat_stream* stream, devmat_tensor** out);
DEVMAT_API devmat_status devmat_tensor_full_into(double value, devmat_tensor* result, devmat_stream* stream);

/* A CPU tensor in pinned memory: copies between it and a GPU are only queued, and overlap with other work. Work on the
 * CPU waits for those copies by itself; before you use the pointer, call devmat_tensor_access(). `peer` is the GPU that
 * provides the memory, which any GPU may then use. If it is the CPU, the memory is ordinary. */
DEVMAT_API devmat_status devmat_tensor_empty_pinned(const int64_t* shape, int32_t ndim, devmat_dtype dtype,
                                                    devmat_device peer, devmat_tensor** out);

/* A copy of row-major host data. `bytes` must be the tensor's exact size. `data` may be reused on return. */
DEVMAT_API devmat_status devmat_tensor_from_host(const void* data, size_t bytes, const int64_t* shape, int32_t ndim,
                                                 devmat_dtype dtype, devmat_device device, devmat_stream* stream,
                                                 devmat_tensor** out);

/* The caller's memory, not copied, and ready on `stream`. It must be aligned to the element size. Strides count
 * elements; NULL is row-major. `flags` is 0 or DEVMAT_READ_ONLY.
 *
 * release(context) runs once, after our work on the memory ends, on any thread, outside our locks; never if this call
 * fails. If work is pending when the last reference goes, it runs in a later call: at the latest, the wait that sees
 * that work end. If `release` is NULL, the caller synchronises before freeing. Two wraps of the same memory are not
 * ordered against each other. */
DEVMAT_API devmat_status devmat_tensor_wrap(void* data, const int64_t* shape, const int64_t* strides, int32_t ndim,
                                            devmat_dtype dtype, devmat_device device, uint32_t flags,
                                            void (*release)(void*), void* context, devmat_stream* stream,
                                            devmat_tensor** out);

/* Each retain needs one more release. Releasing is safe while work on the tensor is pending. Both accept NULL. */
DEVMAT_API void devmat_tensor_retain(devmat_tensor* t);
DEVMAT_API void devmat_tensor_release(devmat_tensor* t);

/* These never fail: for a NULL tensor they give 0 or NULL. */
DEVMAT_API devmat_device devmat_tensor_device(const devmat_tensor* t);
DEVMAT_API devmat_dtype devmat_tensor_dtype(const devmat_tensor* t);
DEVMAT_API uint32_t devmat_tensor_flags(const devmat_tensor* t);
DEVMAT_API int32_t devmat_tensor_ndim(const devmat_tensor* t);
DEVMAT_API int64_t devmat_tensor_size(const devmat_tensor* t); /* in elements */

/* Arrays of devmat_tensor_ndim() values, which belong to `t` and live as long as it does. Strides count elements, and
 * may be 0 or negative. */
DEVMAT_API const int64_t* devmat_tensor_shape(const devmat_tensor* t);
DEVMAT_API const int64_t* devmat_tensor_strides(const devmat_tensor* t);

/* The address of the first element, on the tensor's device. It orders nothing: to use GPU or pinned memory, get the
 * address from devmat_tensor_access(). */
DEVMAT_API void* devmat_tensor_data(const devmat_tensor* t);

typedef int32_t devmat_access;
#define DEVMAT_ACCESS_READ 1
#define DEVMAT_ACCESS_WRITE 2 /* and read */

/* Joins your own code to the tensor's ordering, and gives the address of its first element. `stream` is made to wait
 * for the work that conflicts with yours, and later work on the tensor waits for what you queue on `stream` between
 * this call and the next devmat call that uses or releases the tensor. For a CPU tensor and a NULL stream, the calling
 * thread waits instead. */
DEVMAT_API devmat_status devmat_tensor_access(const devmat_tensor* t, devmat_access access, devmat_stream* stream,
                                              void** out);

DEVMAT_END_DECLS

#endif
