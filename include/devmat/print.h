/* Tensors as text. */
#ifndef DEVMAT_PRINT_H
#define DEVMAT_PRINT_H

#include "devmat/tensor.h"

DEVMAT_BEGIN_DECLS

/* The tensor as NumPy's repr() lays it out, with the device if that is not the CPU:
 *
 *   tensor([[1. , 2.5],
 *           [3. , 4. ]], dtype=float32, device='gpu:0')
 *
 * Past 1000 elements it shows the first and last three along each axis, and fetches only those. It waits for them, and
 * is refused in strict mode. */
DEVMAT_API devmat_status devmat_tensor_to_string(const devmat_tensor* t, devmat_stream* stream, char** out);

DEVMAT_END_DECLS

#endif
