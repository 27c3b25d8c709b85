/* Products of your own host arrays, with no tensors: C = alpha * A * B + beta * C, where A is m by k and B is k by n.
 *
 * `strides` has six entries, in elements: between the rows and between the columns of A, then of B, then of C. So
 * row-major arrays have {k, 1, n, 1, n, 1}, and column-major ones {1, m, 1, k, 1, m}. Any stride may be negative, and
 * those of A and B may be 0. The arrays have one float dtype; half types accumulate in float32. C may overlap A or B.
 * As in BLAS, c is not read if beta is 0, and a and b are not if alpha is 0. An array that is not used may be NULL.
 */
#ifndef DEVMAT_PLAN_H
#define DEVMAT_PLAN_H

#include "devmat/device.h"
#include "devmat/dtype.h"

DEVMAT_BEGIN_DECLS

typedef struct devmat_plan devmat_plan;

/* Checks and plans a product once, for many runs. With a GPU as `device`, tiles stream through it, so the matrices need
 * not fit there. */
DEVMAT_API devmat_status devmat_plan_create(int64_t m, int64_t n, int64_t k, const int64_t* strides, devmat_dtype dtype,
                                            devmat_device device, devmat_plan** out);

/* The product is done on return. Any number of threads may run one plan. On the CPU it takes no lock and allocates
 * nothing, except a copy of an operand that shares elements with C, and the working memory that the first large product
 * maps and later ones reuse. A failure leaves C as it was, unless a GPU fails midway. */
DEVMAT_API devmat_status devmat_plan_run(const devmat_plan* plan, double alpha, const void* a, const void* b,
                                         double beta, void* c);

DEVMAT_API void devmat_plan_release(devmat_plan* plan);

/* One product on the CPU, for a shape that may not come again. */
DEVMAT_API devmat_status devmat_host_gemm(int64_t m, int64_t n, int64_t k, const int64_t* strides, devmat_dtype dtype,
                                          double alpha, const void* a, const void* b, double beta, void* c);

typedef int32_t devmat_triangle;
#define DEVMAT_TRIANGLE_LOWER 1
#define DEVMAT_TRIANGLE_UPPER 2

/* The same for one triangle of an n by n C, with its diagonal, in half the time; with B as A's transpose, this is
 * BLAS's SYRK. The rest of C is neither read nor written. The dtype is float32 or float64, and one of C's strides is 1.
 */
DEVMAT_API devmat_status devmat_host_gemm_triangle(devmat_triangle triangle, int64_t n, int64_t k,
                                                   const int64_t* strides, devmat_dtype dtype, double alpha,
                                                   const void* a, const void* b, double beta, void* c);

#define DEVMAT_CONJUGATE_A 1
#define DEVMAT_CONJUGATE_B 2

/* The same for complex matrices. Each element is its real and its imaginary part, in float32 or float64, and `strides`
 * count such pairs; one of C's is 1. `factors` has four entries: the two parts of alpha, and then of beta. `flags` may
 * conjugate either operand. */
DEVMAT_API devmat_status devmat_host_gemm_complex(int64_t m, int64_t n, int64_t k, const int64_t* strides,
                                                  devmat_dtype dtype, uint32_t flags, const double* factors,
                                                  const void* a, const void* b, void* c);

DEVMAT_END_DECLS

#endif
