/* Along axes: reductions, running sums, softmax and sorting. elementwise.h states the rules that they follow. A
 * negative axis counts from the end. On one device, a result has the same bits in every run and with any number of
 * threads.
 */
#ifndef DEVMAT_REDUCE_H
#define DEVMAT_REDUCE_H

#include "devmat/tensor.h"

DEVMAT_BEGIN_DECLS

/* A NaN makes the result NaN; argmin and argmax give the first NaN. Over no elements, the sum and the norm are 0, the
 * product is 1, the mean and the variances are NaN, and the others are an error. */
typedef int32_t devmat_reduce_op;
#define DEVMAT_REDUCE_SUM 1    /* the sum; signed integers and bool give int64, and unsigned ones uint64 */
#define DEVMAT_REDUCE_MEAN 2   /* the mean; integers and bool give float64 */
#define DEVMAT_REDUCE_MIN 3    /* the least element */
#define DEVMAT_REDUCE_MAX 4    /* the greatest element */
#define DEVMAT_REDUCE_ARGMIN 5 /* the first index of the least, as int64, in row-major order of the reduced axes */
#define DEVMAT_REDUCE_ARGMAX 6 /* the first index of the greatest, as int64, in row-major order of the reduced axes */
#define DEVMAT_REDUCE_NORM 7   /* Frobenius, with no overflow or underflow on the way; integers and bool give float64 */
#define DEVMAT_REDUCE_PROD 8   /* the product, in the dtype that a sum would have */
#define DEVMAT_REDUCE_VARIANCE 9         /* the mean squared distance from the mean, in the mean's dtype */
#define DEVMAT_REDUCE_STD_DEV 10         /* its square root */
#define DEVMAT_REDUCE_SAMPLE_VARIANCE 11 /* the same, divided by n - 1 instead of n */
#define DEVMAT_REDUCE_SAMPLE_STD_DEV 12  /* its square root */

#define DEVMAT_REDUCE_KEEP_DIMS 1U /* a flag: the reduced axes stay, with size 1 */

/* Over the `count` axes listed, or over all if `axes` is NULL and `count` is 0. An empty list that is not NULL reduces
 * over none. `flags` is 0 or DEVMAT_REDUCE_KEEP_DIMS. */
DEVMAT_API devmat_status devmat_reduce(devmat_reduce_op op, const devmat_tensor* x, const int32_t* axes, int32_t count,
                                       uint32_t flags, devmat_stream* stream, devmat_tensor** out);
DEVMAT_API devmat_status devmat_reduce_into(devmat_reduce_op op, const devmat_tensor* x, const int32_t* axes,
                                            int32_t count, uint32_t flags, devmat_tensor* result,
                                            devmat_stream* stream);

/* The running sum along an axis, in the dtype that a sum would have. Floats are added in float64. */
DEVMAT_API devmat_status devmat_cumulative_sum(const devmat_tensor* x, int32_t axis, devmat_stream* stream,
                                               devmat_tensor** out);
DEVMAT_API devmat_status devmat_cumulative_sum_into(const devmat_tensor* x, int32_t axis, devmat_tensor* result,
                                                    devmat_stream* stream);

/* exp(x) / sum(exp(x)) along one axis, for float types. Large values do not overflow, and -infinity masks
 * an element. A line that holds NaN or +infinity, or only -infinity, gives NaN throughout. */
DEVMAT_API devmat_status devmat_softmax(const devmat_tensor* x, int32_t axis, devmat_stream* stream,
                                        devmat_tensor** out);
DEVMAT_API devmat_status devmat_softmax_into(const devmat_tensor* x, int32_t axis, devmat_tensor* result,
                                             devmat_stream* stream);

/* The logarithm of the softmax. */
DEVMAT_API devmat_status devmat_log_softmax(const devmat_tensor* x, int32_t axis, devmat_stream* stream,
                                            devmat_tensor** out);
DEVMAT_API devmat_status devmat_log_softmax_into(const devmat_tensor* x, int32_t axis, devmat_tensor* result,
                                                 devmat_stream* stream);

#define DEVMAT_TOP_K_SMALLEST 1U /* the smallest elements, in rising order */

/* The `k` largest elements along an axis, in falling order, and their int64 indices. `k` runs from 0 to the axis's
 * size. Equal elements come in the order of their indices, and NaN counts as larger than any number. `flags` is 0 or
 * DEVMAT_TOP_K_SMALLEST. The two results may not overlap each other. */
DEVMAT_API devmat_status devmat_top_k(const devmat_tensor* x, int64_t k, int32_t axis, uint32_t flags,
                                      devmat_stream* stream, devmat_tensor** values, devmat_tensor** indices);
DEVMAT_API devmat_status devmat_top_k_into(const devmat_tensor* x, int64_t k, int32_t axis, uint32_t flags,
                                           devmat_tensor* values, devmat_tensor* indices, devmat_stream* stream);

#define DEVMAT_SORT_DESCENDING 1U

/* A copy that is sorted along an axis, with NaN as larger than any number. `flags` is 0 or DEVMAT_SORT_DESCENDING. */
DEVMAT_API devmat_status devmat_sort(const devmat_tensor* x, int32_t axis, uint32_t flags, devmat_stream* stream,
                                     devmat_tensor** out);
DEVMAT_API devmat_status devmat_sort_into(const devmat_tensor* x, int32_t axis, uint32_t flags, devmat_tensor* result,
                                          devmat_stream* stream);

#define DEVMAT_ARGSORT_DESCENDING 1U

/* The int64 indices that sort along an axis; equal elements keep their order. `flags` is 0 or
 * DEVMAT_ARGSORT_DESCENDING. */
DEVMAT_API devmat_status devmat_argsort(const devmat_tensor* x, int32_t axis, uint32_t flags, devmat_stream* stream,
                                        devmat_tensor** out);
DEVMAT_API devmat_status devmat_argsort_into(const devmat_tensor* x, int32_t axis, uint32_t flags,
                                             devmat_tensor* result, devmat_stream* stream);

DEVMAT_END_DECLS

#endif
