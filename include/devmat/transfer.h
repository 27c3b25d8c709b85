/* Moving data. Only these calls, printing and saving move it between devices.
 *
 * A transfer's stream belongs to its GPU side, or to the destination between two GPUs. A copy from a GPU into ordinary
 * host memory waits; one into pinned memory is only queued.
 */
#ifndef DEVMAT_TRANSFER_H
#define DEVMAT_TRANSFER_H

#include "devmat/tensor.h"

DEVMAT_BEGIN_DECLS

/* The tensor on `device`. It shares t's memory if it is there already, and is a row-major copy otherwise. */
DEVMAT_API devmat_status devmat_tensor_to(const devmat_tensor* t, devmat_device device, devmat_stream* stream,
                                          devmat_tensor** out);

/* Always a row-major, writable copy. */
DEVMAT_API devmat_status devmat_tensor_clone(const devmat_tensor* t, devmat_device device, devmat_stream* stream,
                                             devmat_tensor** out);

/* Shares t's memory if it is row-major already, and is a copy on the same device otherwise. */
DEVMAT_API devmat_status devmat_tensor_contiguous(const devmat_tensor* t, devmat_stream* stream, devmat_tensor** out);

/* Copies into an existing tensor or view, from any device. The dtypes must match; `t` is broadcast, and may overlap
 * `result`. */
DEVMAT_API devmat_status devmat_tensor_copy_into(const devmat_tensor* t, devmat_tensor* result, devmat_stream* stream);

/* The same from row-major host data. `bytes` must be the tensor's exact size. `data` may be reused on return. */
DEVMAT_API devmat_status devmat_tensor_from_host_into(const void* data, size_t bytes, devmat_tensor* result,
                                                      devmat_stream* stream);

/* Writes the elements in row-major order, and waits for them. `bytes` must be the tensor's exact size. */
DEVMAT_API devmat_status devmat_tensor_to_host(const devmat_tensor* t, void* data, size_t bytes, devmat_stream* stream);

/* The value of a tensor with one element; both wait for it. item_int is exact, and takes integers and bool; a uint64
 * comes back as the same 64 bits. */
DEVMAT_API devmat_status devmat_tensor_item(const devmat_tensor* t, devmat_stream* stream, double* out);
DEVMAT_API devmat_status devmat_tensor_item_int(const devmat_tensor* t, devmat_stream* stream, int64_t* out);

DEVMAT_END_DECLS

#endif
