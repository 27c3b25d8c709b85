/* The steps of a transformer that lie between its products: attention, norms and rotary embedding. They take the four
 * float types, and follow the rules that elementwise.h states. */
#ifndef DEVMAT_TRANSFORMER_H
#define DEVMAT_TRANSFORMER_H

#include "devmat/tensor.h"

DEVMAT_BEGIN_DECLS

/* The queries are the last positions of the keys, or of `length`, and none sees a key that comes after it. */
#define DEVMAT_ATTENTION_CAUSAL 1U

/* softmax(scale * q * transpose(k) + mask) * v, in memory that does not grow with the number of scores. The usual scale
 * is 1 / sqrt(size).
 *
 * `q` is (..., heads, queries, size), `k` is (..., key heads, keys, size), `v` is (..., key heads, keys, value size),
 * and the result is (..., heads, queries, value size), with q's dtype. A matrix is one head. Each run of heads / key
 * heads neighbouring heads shares a key head. The sizes before the heads broadcast to q's. `k` and `v` have q's dtype,
 * or a half type if that is float32.
 *
 * `mask` is NULL, or broadcasts to (..., heads, queries, keys). It is bool, where false hides a key, or has q's dtype
 * and is added to the scores, where minus infinity hides a key.
 *
 * `length` is NULL, or integers on q's device that say how many keys are in use: one number, or one for each sequence,
 * which broadcast to the sizes before the heads. The other keys are hidden, so one graph serves a cache as it fills. A
 * length below 0 or above the number of keys is DEVMAT_ERROR_INDEX, reported as by devmat_gather_rows().
 *
 * A hidden key and its value have no effect, even if they hold NaN. A query that sees no key gives zeros. */
DEVMAT_API devmat_status devmat_attention(const devmat_tensor* q, const devmat_tensor* k, const devmat_tensor* v,
                                          const devmat_tensor* mask, const devmat_tensor* length, double scale,
                                          uint32_t flags, devmat_stream* stream, devmat_tensor** out);
DEVMAT_API devmat_status devmat_attention_into(const devmat_tensor* q, const devmat_tensor* k, const devmat_tensor* v,
                                               const devmat_tensor* mask, const devmat_tensor* length, double scale,
                                               uint32_t flags, devmat_tensor* result, devmat_stream* stream);

/* x / sqrt(mean(x * x) + epsilon) * weight, over the last dimension. `weight` is NULL, or a vector of x's dtype. */
DEVMAT_API devmat_status devmat_rms_norm(const devmat_tensor* x, const devmat_tensor* weight, double epsilon,
                                         devmat_stream* stream, devmat_tensor** out);
DEVMAT_API devmat_status devmat_rms_norm_into(const devmat_tensor* x, const devmat_tensor* weight, double epsilon,
                                              devmat_tensor* result, devmat_stream* stream);

/* The RMS norm of x - mean(x), plus `bias`. `weight` and `bias` are each NULL, or a vector of x's dtype. */
DEVMAT_API devmat_status devmat_layer_norm(const devmat_tensor* x, const devmat_tensor* weight,
                                           const devmat_tensor* bias, double epsilon, devmat_stream* stream,
                                           devmat_tensor** out);
DEVMAT_API devmat_status devmat_layer_norm_into(const devmat_tensor* x, const devmat_tensor* weight,
                                                const devmat_tensor* bias, double epsilon, devmat_tensor* result,
                                                devmat_stream* stream);

/* Pair i is elements 2i and 2i + 1, as in a Llama model's GGUF file. Otherwise it is elements i and i + size / 2, as in
 * its safetensors. */
#define DEVMAT_ROPE_INTERLEAVED 1U

/* Rotary embedding: turns pair i of each row of `x` by position * pow(base, -2i / size) / factors[i] radians.
 *
 * `x` is (..., size), with an even size. `positions` holds integers, and broadcasts to x's shape without its last size.
 * `factors` is NULL, or size / 2 float32, as in the "rope_freqs.weight" of a Llama 3 file. */
DEVMAT_API devmat_status devmat_rope(const devmat_tensor* x, const devmat_tensor* positions,
                                     const devmat_tensor* factors, double base, uint32_t flags, devmat_stream* stream,
                                     devmat_tensor** out);
DEVMAT_API devmat_status devmat_rope_into(const devmat_tensor* x, const devmat_tensor* positions,
                                          const devmat_tensor* factors, double base, uint32_t flags,
                                          devmat_tensor* result, devmat_stream* stream);

DEVMAT_END_DECLS

#endif
