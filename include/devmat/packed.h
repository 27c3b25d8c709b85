/* Quantised weights, and what can be done with any packed weight besides multiplying. linear.h has the products.
 *
 * A packed weight's shape is (outputs, inputs), so that of devmat_pack(b) is the transpose of b's. One that was made
 * from blocks may have other dimensions in front of the inputs, but only a matrix multiplies or is gathered from. */
#ifndef DEVMAT_PACKED_H
#define DEVMAT_PACKED_H

#include "devmat/linear.h"

DEVMAT_BEGIN_DECLS

/* A float format has the value of its dtype. The others are GGUF's blocks, and have 100 + its number for the type. */
typedef int32_t devmat_weight_format;
#define DEVMAT_WEIGHT_FORMAT_FLOAT32 1
#define DEVMAT_WEIGHT_FORMAT_FLOAT64 2
#define DEVMAT_WEIGHT_FORMAT_FLOAT16 3
#define DEVMAT_WEIGHT_FORMAT_BFLOAT16 4
#define DEVMAT_WEIGHT_FORMAT_Q4_0 102 /* 32 weights in 18 bytes */
#define DEVMAT_WEIGHT_FORMAT_Q5_0 106 /* 32 in 22 */
#define DEVMAT_WEIGHT_FORMAT_Q5_1 107 /* 32 in 24 */
#define DEVMAT_WEIGHT_FORMAT_Q8_0 108 /* 32 in 34 */
#define DEVMAT_WEIGHT_FORMAT_Q4_K 112 /* 256 in 144 */
#define DEVMAT_WEIGHT_FORMAT_Q5_K 113 /* 256 in 176 */
#define DEVMAT_WEIGHT_FORMAT_Q6_K 114 /* 256 in 210 */

/* Such as "q4_k" or "float32"; "unknown" for a value that is no format. The string is static. */
DEVMAT_API const char* devmat_weight_format_name(devmat_weight_format format);

/* The format of that name, in either case. */
DEVMAT_API devmat_status devmat_weight_format_parse(const char* name, devmat_weight_format* out);

/* Rounds an (outputs, inputs) matrix of a float type to Q8_0 or Q4_0, as ggml does. `inputs` is a multiple of 32.
 *
 * NaN, infinity, or a value too large for a block's float16 scale (about 8e6 for Q8_0, and 5e5 for Q4_0) is
 * DEVMAT_ERROR_INVALID_ARGUMENT. On a GPU that error comes later, as that of a bad index does: see gather.h. */
DEVMAT_API devmat_status devmat_quantize(const devmat_tensor* weight, devmat_weight_format format,
                                         devmat_stream* stream, devmat_packed** out);

/* A weight from the caller's bytes: row after row of blocks, as in a GGUF file, or of floats. The last size is a
 * multiple of the weights in a block. `data` is finished with on return. */
DEVMAT_API devmat_status devmat_packed_from_host(const void* data, size_t bytes, const int64_t* shape, int32_t ndim,
                                                 devmat_weight_format format, devmat_device device,
                                                 devmat_stream* stream, devmat_packed** out);

/* The reverse, which waits. `bytes` must be devmat_packed_bytes(). */
DEVMAT_API devmat_status devmat_packed_to_host(const devmat_packed* weight, void* data, size_t bytes,
                                               devmat_stream* stream);

/* The weight on `device`. It shares the memory if it is there already. The stream is as for devmat_tensor_to(). */
DEVMAT_API devmat_status devmat_packed_to(const devmat_packed* weight, devmat_device device, devmat_stream* stream,
                                          devmat_packed** out);

/* Facts about a weight; 0 or NULL for NULL. The shape lives as long as the handle. */
DEVMAT_API int32_t devmat_packed_ndim(const devmat_packed* weight);
DEVMAT_API const int64_t* devmat_packed_shape(const devmat_packed* weight);
DEVMAT_API devmat_weight_format devmat_packed_format(const devmat_packed* weight);
DEVMAT_API devmat_device devmat_packed_device(const devmat_packed* weight);
/* The size of its rows. A device may round their number up, to a multiple of at most 64. */
DEVMAT_API size_t devmat_packed_bytes(const devmat_packed* weight);

/* The weight's exact values: float32, or float64 for float64. */
DEVMAT_API devmat_status devmat_dequantize(const devmat_packed* weight, devmat_stream* stream, devmat_tensor** out);
DEVMAT_API devmat_status devmat_dequantize_into(const devmat_packed* weight, devmat_tensor* result,
                                                devmat_stream* stream);

/* devmat_gather_rows() of those values. On a GPU, the result's row for a bad index holds anything. */
DEVMAT_API devmat_status devmat_gather_rows_packed(const devmat_packed* weight, const devmat_tensor* indices,
                                                   devmat_stream* stream, devmat_tensor** out);
DEVMAT_API devmat_status devmat_gather_rows_packed_into(const devmat_packed* weight, const devmat_tensor* indices,
                                                        devmat_tensor* result, devmat_stream* stream);

DEVMAT_END_DECLS

#endif
