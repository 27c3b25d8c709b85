/* The parts of a training step, for those who write their own loop: forward, loss, backward, clip, step. None of them
 * reads anything back from a GPU. Training needs a float32 or float64 model.
 */
#ifndef DEVMAT_TRAINING_H
#define DEVMAT_TRAINING_H

#include "devmat/model.h"

DEVMAT_BEGIN_DECLS

/* As devmat_model_predict(), but Dropout is on, with masks that derive from `seed`: pass a new one each time. The model
 * keeps its own copy of what the next backward pass needs, so `x`, the result and the parameters may be written to
 * meanwhile. */
DEVMAT_API devmat_status devmat_model_forward(devmat_model* model, const devmat_tensor* x, uint64_t seed,
                                              devmat_stream* stream, devmat_tensor** out);

typedef int32_t devmat_loss_kind;
#define DEVMAT_LOSS_CROSS_ENTROPY 1 /* output: logits (rows, classes); target: labels (rows,) of an integer dtype */
#define DEVMAT_LOSS_MSE 2           /* output and target have one shape and one dtype */

/* The mean loss, as a tensor with no dimensions; and, unless `gradient` is NULL, its gradient by `output`. A label
 * outside the classes is DEVMAT_ERROR_INDEX: at once on the CPU, and on a GPU as for devmat_gather_rows(). */
DEVMAT_API devmat_status devmat_loss(devmat_loss_kind loss, const devmat_tensor* output, const devmat_tensor* target,
                                     devmat_stream* stream, devmat_tensor** out, devmat_tensor** gradient);

#define DEVMAT_BACKWARD_ACCUMULATE 1U /* add to the parameters' gradients, instead of replacing them */

/* From the gradient by the last forward pass's result, works out the parameters' gradients; and, unless
 * `input_gradient` is NULL, the gradient by its input. It uses that forward pass up. */
DEVMAT_API devmat_status devmat_model_backward(devmat_model* model, const devmat_tensor* gradient, uint32_t flags,
                                               devmat_stream* stream, devmat_tensor** input_gradient);

/* Scales the gradients by min(1, max_norm / (norm + 1e-6)), where norm is the Euclidean norm of them all. Unless `norm`
 * is NULL, it gets that norm, as a tensor with no dimensions on the model's device. */
DEVMAT_API devmat_status devmat_model_clip_gradients(devmat_model* model, double max_norm, devmat_stream* stream,
                                                     devmat_tensor** norm);

typedef int32_t devmat_optimizer_kind;
#define DEVMAT_OPTIMIZER_SGD 1
#define DEVMAT_OPTIMIZER_ADAM 2  /* weight decay is added to the gradient, as in SGD */
#define DEVMAT_OPTIMIZER_ADAMW 3 /* weight decay shrinks the weights directly */

/* Only settings, with PyTorch's formulas. The state is the model's, so the settings may change from step to step. */
typedef struct devmat_optimizer {
  size_t struct_size;
  devmat_optimizer_kind kind;
  uint32_t reserved;
  double learning_rate;
  double weight_decay;
  double momentum; /* SGD */
  double beta1;    /* these three: Adam and AdamW */
  double beta2;
  double epsilon;
} devmat_optimizer;

/* Sets every field, since 0 is not the default of all. The defaults are PyTorch's: betas of 0.9 and 0.999 and an
 * epsilon of 1e-8, and for AdamW a weight decay of 0.01. `struct_size` is sizeof(*out). A failure leaves `out` as it
 * was. The settings are checked when they are used. */
DEVMAT_API devmat_status devmat_optimizer_init(devmat_optimizer_kind kind, double learning_rate, size_t struct_size,
                                               devmat_optimizer* out);

/* Updates the parameters in place from their gradients. The state starts anew if it is another kind of optimiser's. */
DEVMAT_API devmat_status devmat_model_step(devmat_model* model, const devmat_optimizer* optimizer,
                                           devmat_stream* stream);

/* Drops the optimiser's state: the next step is a first step. */
DEVMAT_API devmat_status devmat_model_reset_optimizer(devmat_model* model);

DEVMAT_END_DECLS

#endif
