/* Matrix products, for the four float types. Transposes and leading dimensions are strides, so there are no layout
 * flags. Half types accumulate in float32.
 */
#ifndef DEVMAT_MATMUL_H
#define DEVMAT_MATMUL_H

#include "devmat/tensor.h"

DEVMAT_BEGIN_DECLS

/* a times b, by NumPy's rules: a 1-dimensional operand is a vector, and dimensions before the last two are batches,
 * which broadcast. Both must have one device and one dtype. */
DEVMAT_API devmat_status devmat_matmul(const devmat_tensor* a, const devmat_tensor* b, devmat_stream* stream,
                                       devmat_tensor** out);

/* c = alpha * matmul(a, b) + beta * c. `c` has the product's shape, and its dtype or, for half types, float32. It may
 * overlap `a` or `b`. As in BLAS, c is not read if beta is 0, and a and b are not if alpha is 0. */
DEVMAT_API devmat_status devmat_gemm(double alpha, const devmat_tensor* a, const devmat_tensor* b, double beta,
                                     devmat_tensor* c, devmat_stream* stream);

DEVMAT_END_DECLS

#endif
