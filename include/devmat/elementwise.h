/* Element by element: casts, functions, arithmetic and comparisons.
 *
 * Here and in gather.h, reduce.h and sequence.h:
 * - Operands may have any strides, and must be on one device.
 * - A call gives a new row-major tensor. Its _into form writes to `result`, which must have the same device, shape and
 *   dtype as that tensor would. `result` may have any strides, and may overlap the operands.
 * - A call does not wait for a GPU, and can be recorded in a graph, unless its values decide its result's size.
 * - Half types are computed in float32, and rounded once.
 */
#ifndef DEVMAT_ELEMENTWISE_H
#define DEVMAT_ELEMENTWISE_H

#include "devmat/tensor.h"

DEVMAT_BEGIN_DECLS

/* Always a copy. To a float type it rounds to nearest. From a float to an integer it drops the fraction, stops at the
 * integer's limits, and makes NaN 0. Between integers it keeps the low bits. To bool, all but 0 is true. */
DEVMAT_API devmat_status devmat_tensor_cast(const devmat_tensor* t, devmat_dtype dtype, devmat_stream* stream,
                                            devmat_tensor** out);
DEVMAT_API devmat_status devmat_tensor_cast_into(const devmat_tensor* t, devmat_tensor* result, devmat_stream* stream);

/* Negate, abs, ReLU and those from floor to isfinite take integers too. The others take only float types. */
typedef int32_t devmat_unary_op;
#define DEVMAT_UNARY_NEGATE 1     /* -x */
#define DEVMAT_UNARY_ABS 2        /* the absolute value */
#define DEVMAT_UNARY_RELU 3       /* max(x, 0) */
#define DEVMAT_UNARY_SQRT 4       /* the square root */
#define DEVMAT_UNARY_EXP 5        /* the exponential */
#define DEVMAT_UNARY_LOG 6        /* the natural logarithm */
#define DEVMAT_UNARY_TANH 7       /* the hyperbolic tangent */
#define DEVMAT_UNARY_SIGMOID 8    /* 1 / (1 + exp(-x)) */
#define DEVMAT_UNARY_GELU 9       /* the exact form, with erf */
#define DEVMAT_UNARY_GELU_TANH 10 /* its approximation with tanh */
#define DEVMAT_UNARY_SILU 11      /* x * sigmoid(x) */
#define DEVMAT_UNARY_SIN 12       /* the sine */
#define DEVMAT_UNARY_COS 13       /* the cosine */
#define DEVMAT_UNARY_FLOOR 14     /* the nearest whole number that is not above it */
#define DEVMAT_UNARY_CEIL 15      /* the nearest whole number that is not below it */
#define DEVMAT_UNARY_ROUND 16     /* the nearest whole number; a tie goes to the even one */
#define DEVMAT_UNARY_SIGN 17      /* -1, 0 or 1; NaN stays NaN */
#define DEVMAT_UNARY_ISNAN 18     /* whether it is NaN, as bool */
#define DEVMAT_UNARY_ISFINITE 19  /* whether it is neither NaN nor infinite, as bool */

DEVMAT_API devmat_status devmat_unary(devmat_unary_op op, const devmat_tensor* x, devmat_stream* stream,
                                      devmat_tensor** out);
DEVMAT_API devmat_status devmat_unary_into(devmat_unary_op op, const devmat_tensor* x, devmat_tensor* result,
                                           devmat_stream* stream);

/* The result has the operands' dtype, except that comparisons give bool. Integers wrap around. */
typedef int32_t devmat_binary_op;
#define DEVMAT_BINARY_ADD 1            /* a + b; of bool, or */
#define DEVMAT_BINARY_SUBTRACT 2       /* a - b; not of bool */
#define DEVMAT_BINARY_MULTIPLY 3       /* a * b; of bool, and */
#define DEVMAT_BINARY_DIVIDE 4         /* a / b; integers and bool are divided as float64, and give float64 */
#define DEVMAT_BINARY_POWER 5          /* a ** b; not of bool; negative integer exponents in a tensor round toward 0 */
#define DEVMAT_BINARY_MINIMUM 6        /* the smaller; NaN if either is */
#define DEVMAT_BINARY_MAXIMUM 7        /* the larger; NaN if either is */
#define DEVMAT_BINARY_EQUAL 8          /* a == b */
#define DEVMAT_BINARY_NOT_EQUAL 9      /* a != b */
#define DEVMAT_BINARY_LESS 10          /* a < b */
#define DEVMAT_BINARY_LESS_EQUAL 11    /* a <= b */
#define DEVMAT_BINARY_GREATER 12       /* a > b */
#define DEVMAT_BINARY_GREATER_EQUAL 13 /* a >= b */
#define DEVMAT_BINARY_FLOOR_DIVIDE 14  /* a // b, which rounds down; not of bool; an integer divisor of 0 gives 0 */
#define DEVMAT_BINARY_REMAINDER 15     /* a % b, with the sign of b; not of bool; an integer divisor of 0 gives 0 */

/* `a` and `b` have one dtype, and broadcast by NumPy's rules. */
DEVMAT_API devmat_status devmat_binary(devmat_binary_op op, const devmat_tensor* a, const devmat_tensor* b,
                                       devmat_stream* stream, devmat_tensor** out);
DEVMAT_API devmat_status devmat_binary_into(devmat_binary_op op, const devmat_tensor* a, const devmat_tensor* b,
                                            devmat_tensor* result, devmat_stream* stream);

/* The same with a scalar on the right, or on the left. It takes the tensor's dtype, as in devmat_tensor_full(), but
 * stays float32 in arithmetic with a half type. A scalar is not added to or multiplied by bool, and an
 * integer tensor takes no negative exponent. Pass an integer that a double cannot hold as a tensor of 0 dimensions. */
DEVMAT_API devmat_status devmat_binary_scalar(devmat_binary_op op, const devmat_tensor* a, double b,
                                              devmat_stream* stream, devmat_tensor** out);
DEVMAT_API devmat_status devmat_binary_scalar_into(devmat_binary_op op, const devmat_tensor* a, double b,
                                                   devmat_tensor* result, devmat_stream* stream);
DEVMAT_API devmat_status devmat_scalar_binary(devmat_binary_op op, double a, const devmat_tensor* b,
                                              devmat_stream* stream, devmat_tensor** out);
DEVMAT_API devmat_status devmat_scalar_binary_into(devmat_binary_op op, double a, const devmat_tensor* b,
                                                   devmat_tensor* result, devmat_stream* stream);

/* Each element, limited to the range from `low` to `high`. That is minimum(maximum(x, low), high), so NaN stays NaN.
 * A bound beyond the dtype's range on its own side, such as an infinity, limits nothing. */
DEVMAT_API devmat_status devmat_clip(const devmat_tensor* x, double low, double high, devmat_stream* stream,
                                     devmat_tensor** out);
DEVMAT_API devmat_status devmat_clip_into(const devmat_tensor* x, double low, double high, devmat_tensor* result,
                                          devmat_stream* stream);

/* `a` where the bool `condition` is true, and `b` elsewhere. `a` and `b` have one dtype, and all three broadcast. */
DEVMAT_API devmat_status devmat_where(const devmat_tensor* condition, const devmat_tensor* a, const devmat_tensor* b,
                                      devmat_stream* stream, devmat_tensor** out);
DEVMAT_API devmat_status devmat_where_into(const devmat_tensor* condition, const devmat_tensor* a,
                                           const devmat_tensor* b, devmat_tensor* result, devmat_stream* stream);

DEVMAT_END_DECLS

#endif
