/* The allocator. Each device keeps freed memory in a cache; devmat_device_get_int() reads its statistics. */
#ifndef DEVMAT_MEMORY_H
#define DEVMAT_MEMORY_H

#include "devmat/device.h"

DEVMAT_BEGIN_DECLS

/* Bounds the device's live plus cached bytes; 0 removes the limit. Past it, allocation is DEVMAT_ERROR_OUT_OF_MEMORY.
 * Tensors that exist already are kept. */
DEVMAT_API devmat_status devmat_device_set_memory_limit(devmat_device device, size_t bytes);

/* Gives the device's cached memory, and a GPU's cached pinned memory, back to the system. Waits for work that is still
 * pending on it. An allocation does this by itself before it fails. */
DEVMAT_API devmat_status devmat_device_empty_cache(devmat_device device);

DEVMAT_END_DECLS

#endif
