/* DLPack: sharing tensors with other libraries, on the CPU and on CUDA devices, without a copy. A Vulkan
 * tensor is labelled kDLVulkan, and its `data` is a buffer device address that only devmat can use.
 *
 * This header only names DLPack's structs. Include your own dlpack.h, before or after it, to look inside them.
 */
#ifndef DEVMAT_DLPACK_H
#define DEVMAT_DLPACK_H

#include "devmat/tensor.h"

DEVMAT_BEGIN_DECLS

struct DLManagedTensorVersioned; /* DLPack 1.x */
struct DLManagedTensor;          /* the legacy form, which has no read-only flag */

/* A tensor over the producer's memory, which must be ready on `stream`: give the producer that stream's
 * devmat_stream_native(), or ask for the legacy default stream and pass NULL. The read-only flag is kept.
 *
 * On success devmat owns `managed`, and runs its deleter as devmat_tensor_wrap() runs `release`. If there are no
 * elements, or the memory is one of devmat's own exports coming back, that may be within this call. On failure the
 * caller still owns it. */
DEVMAT_API devmat_status devmat_tensor_from_dlpack(struct DLManagedTensorVersioned* managed, devmat_stream* stream,
                                                   devmat_tensor** out);
DEVMAT_API devmat_status devmat_tensor_from_dlpack_legacy(struct DLManagedTensor* managed, devmat_stream* stream,
                                                          devmat_tensor** out);

/* The consumer orders the work itself (Python's stream=-1), and `stream` is not used. */
#define DEVMAT_DLPACK_NO_SYNC 1U

/* Describes the tensor to a consumer that will use it on `stream`, which joins the tensor's ordering as in
 * devmat_tensor_access(). If a wrapped stream's handle is released before the deleter runs, whatever next needs the
 * memory waits for the whole device: keep the handle to avoid that.
 *
 * The consumer owns the result, which keeps the memory alive, and calls its deleter once, from any thread. A tensor
 * that devmat would not write to is flagged read-only. The legacy form refuses one with DEVMAT_READ_ONLY. */
DEVMAT_API devmat_status devmat_tensor_to_dlpack(const devmat_tensor* t, uint32_t flags, devmat_stream* stream,
                                                 struct DLManagedTensorVersioned** out);
DEVMAT_API devmat_status devmat_tensor_to_dlpack_legacy(const devmat_tensor* t, uint32_t flags, devmat_stream* stream,
                                                        struct DLManagedTensor** out);

/* Run the deleter, if there is one, of any producer's struct that no consumer has taken. Both accept NULL. */
DEVMAT_API void devmat_dlpack_release(struct DLManagedTensorVersioned* managed);
DEVMAT_API void devmat_dlpack_release_legacy(struct DLManagedTensor* managed);

DEVMAT_END_DECLS

#endif
