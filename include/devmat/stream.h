/* Streams and events. Work on different streams may overlap; devmat orders whatever touches the same memory.
 *
 * A wait (a synchronize, a read-back, a query that says yes) also reports, once, a bad index that one of the stream's
 * kernels has met since the last: DEVMAT_ERROR_INDEX. The device stays usable.
 */
#ifndef DEVMAT_STREAM_H
#define DEVMAT_STREAM_H

#include "devmat/device.h"

DEVMAT_BEGIN_DECLS

typedef struct devmat_event devmat_event;

/* float32 products on this stream may round their inputs to TF32's 10 bits, on cards that have it. */
#define DEVMAT_STREAM_TF32 1U

/* A new stream. On a GPU it is non-blocking: it has no implicit order with the default stream. */
DEVMAT_API devmat_status devmat_stream_create(devmat_device device, uint32_t flags, devmat_stream** out);

/* The caller's CUstream or cudaStream_t, of the device's primary context. NULL and CU_STREAM_LEGACY give the default
 * stream; CU_STREAM_PER_THREAD means the calling thread's, at each use. The caller keeps the stream, and may destroy it
 * once the handle is released. */
DEVMAT_API devmat_status devmat_stream_wrap(devmat_device device, void* native, devmat_stream** out);

/* Work that is queued still runs. */
DEVMAT_API void devmat_stream_release(devmat_stream* stream);

/* DEVMAT_DEVICE_INVALID for NULL. */
DEVMAT_API devmat_device devmat_stream_device(const devmat_stream* stream);

/* The CUstream, valid until the handle is released; NULL for NULL, and on the CPU. */
DEVMAT_API void* devmat_stream_native(const devmat_stream* stream);

/* The calls below need a handle, since NULL names no device: wrap NULL to get one for the default stream. */
DEVMAT_API devmat_status devmat_stream_synchronize(devmat_stream* stream);

/* `out` is 1 if all the stream's work has ended, else 0. */
DEVMAT_API devmat_status devmat_stream_query(devmat_stream* stream, int32_t* out);

/* Later work on the stream waits for the event, which may be another device's. */
DEVMAT_API devmat_status devmat_stream_wait_event(devmat_stream* stream, const devmat_event* event);

/* Waits for all streams of the device. */
DEVMAT_API devmat_status devmat_device_synchronize(devmat_device device);

/* A new event, which happens when the work now on the stream has ended. */
DEVMAT_API devmat_status devmat_event_record(devmat_stream* stream, devmat_event** out);
DEVMAT_API void devmat_event_release(devmat_event* event);
DEVMAT_API devmat_status devmat_event_synchronize(const devmat_event* event);

/* `out` is 1 if the event has happened, else 0. */
DEVMAT_API devmat_status devmat_event_query(const devmat_event* event, int32_t* out);

/* The seconds from `start` to `end`, two events of one device. Waits for both. */
DEVMAT_API devmat_status devmat_event_elapsed(const devmat_event* start, const devmat_event* end, double* out);

DEVMAT_END_DECLS

#endif
