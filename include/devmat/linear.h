/* Linear layers, and operands that are packed once for many products. For the four float types. */
#ifndef DEVMAT_LINEAR_H
#define DEVMAT_LINEAR_H

#include "devmat/tensor.h"

DEVMAT_BEGIN_DECLS

typedef int32_t devmat_activation;
#define DEVMAT_ACTIVATION_NONE 0
#define DEVMAT_ACTIVATION_RELU 1
#define DEVMAT_ACTIVATION_GELU 2      /* the exact form, with erf */
#define DEVMAT_ACTIVATION_GELU_TANH 3 /* the approximation with tanh */
#define DEVMAT_ACTIVATION_SILU 4      /* x * sigmoid(x) */

/* activation(x * transpose(weight) + bias). `x` is (..., inputs), `weight` is (outputs, inputs), `bias` is (outputs) or
 * NULL, and the result is (..., outputs). All have one device and one dtype, except that float32 rows take a weight
 * of a half type too. Half types are rounded once, at the end. */
DEVMAT_API devmat_status devmat_linear(const devmat_tensor* x, const devmat_tensor* weight, const devmat_tensor* bias,
                                       devmat_activation activation, devmat_stream* stream, devmat_tensor** out);

/* The same into `result`, which may overlap the inputs. For half types `result` may be float32; `bias` has the dtype of
 * `result`. */
DEVMAT_API devmat_status devmat_linear_into(const devmat_tensor* x, const devmat_tensor* weight,
                                            const devmat_tensor* bias, devmat_activation activation,
                                            devmat_tensor* result, devmat_stream* stream);

/* A private copy of a product's right operand, in the layout that its device multiplies fastest. It never changes, so
 * any number of threads and streams may use it at once. packed.h makes quantised ones. */
typedef struct devmat_packed devmat_packed;

/* Packs the matrix `b` of a * b. The caller may then change or release `b`, and releases the result. Packing cannot be
 * recorded in a graph; using the result can. */
DEVMAT_API devmat_status devmat_pack(const devmat_tensor* b, devmat_stream* stream, devmat_packed** out);

/* devmat_pack() of transpose(weight): what devmat_linear_packed() needs of a layer's (outputs, inputs) matrix. */
DEVMAT_API devmat_status devmat_pack_weight(const devmat_tensor* weight, devmat_stream* stream, devmat_packed** out);

/* Accepts NULL. Work that is still queued keeps the memory alive. */
DEVMAT_API void devmat_packed_release(devmat_packed* packed);

/* devmat_gemm(), devmat_linear() and devmat_linear_into() with a packed operand. float32 rows go with every format but
 * float64, and rows of a half type with their own and the quantised ones.
 *
 * With a quantised weight, the CPU rounds each 32 values of a row to multiples of 1/127 of the largest. So a result may
 * be off by the sum, over those groups, of max|x| * sum|weight| / 254. A GPU rounds nothing. */
DEVMAT_API devmat_status devmat_gemm_packed(double alpha, const devmat_tensor* a, const devmat_packed* b, double beta,
                                            devmat_tensor* c, devmat_stream* stream);
DEVMAT_API devmat_status devmat_linear_packed(const devmat_tensor* x, const devmat_packed* weight,
                                              const devmat_tensor* bias, devmat_activation activation,
                                              devmat_stream* stream, devmat_tensor** out);
DEVMAT_API devmat_status devmat_linear_packed_into(const devmat_tensor* x, const devmat_packed* weight,
                                                   const devmat_tensor* bias, devmat_activation activation,
                                                   devmat_tensor* result, devmat_stream* stream);

DEVMAT_END_DECLS

#endif
