/* Ranges, identity matrices and random numbers, made on the device. elementwise.h states the rules that these calls
 * follow; an _into form takes its shape, dtype and device from `result`, and fills it in row-major order.
 */
#ifndef DEVMAT_SEQUENCE_H
#define DEVMAT_SEQUENCE_H

#include "devmat/tensor.h"

DEVMAT_BEGIN_DECLS

/* Element i is start + i * step. As in NumPy, there are ceil((stop - start) / step) of them, computed in float64, or
 * none if that is negative; so with a step that is not whole, the last may round to `stop`. For an integer dtype,
 * `start` and `step` must be whole, and every element must fit. Not for bool. */
DEVMAT_API devmat_status devmat_tensor_arange(double start, double stop, double step, devmat_dtype dtype,
                                              devmat_device device, devmat_stream* stream, devmat_tensor** out);
DEVMAT_API devmat_status devmat_tensor_arange_into(double start, double step, devmat_tensor* result,
                                                   devmat_stream* stream);

/* Ones on the diagonal and zeros elsewhere. `result` is a matrix, which need not be square. */
DEVMAT_API devmat_status devmat_tensor_identity(int64_t size, devmat_dtype dtype, devmat_device device,
                                                devmat_stream* stream, devmat_tensor** out);
DEVMAT_API devmat_status devmat_tensor_identity_into(devmat_tensor* result, devmat_stream* stream);

/* Random numbers of a float type. There is no hidden state: `seed` names an endless sequence (Philox4x32-10), and
 * element i is number `offset` + i of it. To go on where a call stopped, add its size to `offset`. Give each use its
 * own seed or range. A graph replays the same numbers.
 *
 * Uniform numbers lie in [low, high), after both are rounded to the dtype, and have the same bits on every device. */
DEVMAT_API devmat_status devmat_tensor_uniform(double low, double high, uint64_t seed, uint64_t offset,
                                               const int64_t* shape, int32_t ndim, devmat_dtype dtype,
                                               devmat_device device, devmat_stream* stream, devmat_tensor** out);
DEVMAT_API devmat_status devmat_tensor_uniform_into(double low, double high, uint64_t seed, uint64_t offset,
                                                    devmat_tensor* result, devmat_stream* stream);

/* Normal numbers agree between devices within rounding. */
DEVMAT_API devmat_status devmat_tensor_normal(double mean, double deviation, uint64_t seed, uint64_t offset,
                                              const int64_t* shape, int32_t ndim, devmat_dtype dtype,
                                              devmat_device device, devmat_stream* stream, devmat_tensor** out);
DEVMAT_API devmat_status devmat_tensor_normal_into(double mean, double deviation, uint64_t seed, uint64_t offset,
                                                   devmat_tensor* result, devmat_stream* stream);

DEVMAT_END_DECLS

#endif
