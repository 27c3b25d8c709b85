/* Tensors that are put together from parts of others. elementwise.h states the rules that these calls follow. */
#ifndef DEVMAT_GATHER_H
#define DEVMAT_GATHER_H

#include "devmat/tensor.h"

DEVMAT_BEGIN_DECLS

/* Joins one or more tensors along an axis. They have one dtype, and the same size along every other axis. */
DEVMAT_API devmat_status devmat_concatenate(const devmat_tensor* const* tensors, int32_t count, int32_t axis,
                                            devmat_stream* stream, devmat_tensor** out);
DEVMAT_API devmat_status devmat_concatenate_into(const devmat_tensor* const* tensors, int32_t count, int32_t axis,
                                                 devmat_tensor* result, devmat_stream* stream);

/* The rows that `indices` names, as NumPy's t[indices]. The result's shape is that of `indices`, followed by that of
 * a row of `t`. Indices have any integer dtype, and a negative one counts from the end.
 *
 * An index out of range is DEVMAT_ERROR_INDEX. The CPU refuses the call. A GPU leaves that row of the result unwritten,
 * and the error comes once: from the first read-back of a value that depends on the result, or wait for the stream. */
DEVMAT_API devmat_status devmat_gather_rows(const devmat_tensor* t, const devmat_tensor* indices, devmat_stream* stream,
                                            devmat_tensor** out);
DEVMAT_API devmat_status devmat_gather_rows_into(const devmat_tensor* t, const devmat_tensor* indices,
                                                 devmat_tensor* result, devmat_stream* stream);

/* Writes `values` to the rows of `t` that `indices` names, as NumPy's t[indices] = values. The values have t's dtype,
 * and broadcast to the shape that devmat_gather_rows() would give. Where an index repeats, its last row wins.
 *
 * An index out of range is DEVMAT_ERROR_INDEX, reported as by devmat_gather_rows(). A GPU writes the other rows. */
DEVMAT_API devmat_status devmat_write_rows(devmat_tensor* t, const devmat_tensor* indices, const devmat_tensor* values,
                                           devmat_stream* stream);

/* Adds `values` to the rows of `t` that `indices` names, as NumPy's add.at(t, indices, values). Its arguments are those
 * of devmat_write_rows(), but every row of a repeated index counts. On one device, the sums have the same bits in every
 * run and with any number of threads. */
DEVMAT_API devmat_status devmat_add_rows(devmat_tensor* t, const devmat_tensor* indices, const devmat_tensor* values,
                                         devmat_stream* stream);

/* The rows where a bool mask is true, as NumPy's t[mask]. The mask has the shape of the first axes of `t`, and the
 * result has one axis in their place. The number of rows is read back, so the call waits, and cannot be recorded. */
DEVMAT_API devmat_status devmat_select_by_mask(const devmat_tensor* t, const devmat_tensor* mask, devmat_stream* stream,
                                               devmat_tensor** out);

/* The int64 indices, in row-major order, of the elements that are not 0. It waits in the same way. */
DEVMAT_API devmat_status devmat_flatnonzero(const devmat_tensor* x, devmat_stream* stream, devmat_tensor** out);

DEVMAT_END_DECLS

#endif
