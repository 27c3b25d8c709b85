/* Models: a layer, or a sequence of models. Names and layouts of parameters are PyTorch's.
 *
 * Any number of threads may predict with a model, or read it, at once. Calls that change it (and forward, backward and
 * a trainer's fit) take turns: one that meets another is DEVMAT_ERROR_STATE. None of those can be recorded in a graph.
 */
#ifndef DEVMAT_MODEL_H
#define DEVMAT_MODEL_H

#include "devmat/tensor.h"

DEVMAT_BEGIN_DECLS

typedef struct devmat_model devmat_model;

typedef int32_t devmat_layer_kind;
#define DEVMAT_LAYER_SEQUENTIAL 1  /* starts empty */
#define DEVMAT_LAYER_LINEAR 2      /* over the last dimension; "weight" is (outputs, inputs), "bias" is (outputs,) */
#define DEVMAT_LAYER_LAZY_LINEAR 3 /* the same, with `inputs` from the first batch or the first loaded state */
#define DEVMAT_LAYER_RELU 4
#define DEVMAT_LAYER_GELU 5
#define DEVMAT_LAYER_GELU_TANH 6 /* PyTorch's GELU(approximate="tanh") */
#define DEVMAT_LAYER_TANH 7
#define DEVMAT_LAYER_SIGMOID 8
#define DEVMAT_LAYER_LAYER_NORM 9 /* over the last dimension; "weight" and "bias" are (inputs,) */
#define DEVMAT_LAYER_DROPOUT 10   /* does nothing in a prediction */
#define DEVMAT_LAYER_FLATTEN 11   /* joins all dimensions after the first */

/* How a linear layer's parameters are drawn. LayerNorm always starts with ones and zeros. */
typedef int32_t devmat_initializer;
#define DEVMAT_INITIALIZER_DEFAULT 0 /* weight and bias uniform within 1/sqrt(inputs), as in PyTorch */
#define DEVMAT_INITIALIZER_XAVIER 1  /* weight uniform within sqrt(6/(inputs + outputs)); bias 0 */
#define DEVMAT_INITIALIZER_KAIMING 2 /* weight normal with deviation sqrt(2/inputs); bias 0 */

/* A kind ignores the fields that it has no use for. */
typedef struct devmat_layer_options {
  size_t struct_size;
  devmat_layer_kind kind;
  devmat_device device; /* as everywhere, 0 is refused */
  devmat_dtype dtype;   /* of the parameters: a float type; 0 is float32 */
  int32_t no_bias;
  int64_t inputs;
  int64_t outputs;
  double probability; /* that Dropout zeroes an element, from 0 to 1 */
  double epsilon;     /* of LayerNorm; 0 is 1e-5 */
  uint64_t seed;      /* layers of one shape and one seed start alike, on any device */
  devmat_initializer initializer;
  uint32_t reserved;
} devmat_layer_options;

DEVMAT_API devmat_status devmat_model_create(const devmat_layer_options* options, devmat_stream* stream,
                                             devmat_model** out);
DEVMAT_API void devmat_model_release(devmat_model* model);

/* Adds `layer` to a sequential model, which shares it with the caller and does not move it. The name must be new, and
 * without dots; NULL is the layer's index. A layer that has parameters may stand in many models, but once in each. */
DEVMAT_API devmat_status devmat_model_append(devmat_model* model, const char* name, devmat_model* layer);

/* The layers of a sequential model; any other has none. A negative index counts from the end. */
DEVMAT_API devmat_status devmat_model_layer_count(const devmat_model* model, int32_t* out);
DEVMAT_API devmat_status devmat_model_layer(const devmat_model* model, int32_t index, devmat_model** out);

/* A description in PyTorch's manner, one line for each layer. */
DEVMAT_API devmat_status devmat_model_to_string(const devmat_model* model, char** out);

/* Where the first parameter is or will be; without parameters, where the model was made or last moved to. */
DEVMAT_API devmat_status devmat_model_device(const devmat_model* model, devmat_device* out);

/* Moves the parameters, the gradients and the optimiser's state, and casts them unless `dtype` is 0. A cast to a half
 * type drops the last two. Tensors that are as asked already stay, and handles to them stay in touch with the model.
 * The stream serves the work on its device, which must be `device` or one that the model leaves. */
DEVMAT_API devmat_status devmat_model_to(devmat_model* model, devmat_device device, devmat_dtype dtype,
                                         devmat_stream* stream);

/* Draws all parameters anew, in place, each layer from a seed of its own that derives from `seed`, and drops the
 * optimiser's state. A lazy layer draws them once it has a size. */
DEVMAT_API devmat_status devmat_model_initialize(devmat_model* model, devmat_initializer initializer, uint64_t seed,
                                                 devmat_stream* stream);

/* Predicts. `x` must have the model's device and dtype. Dropout is off, and nothing is kept for a backward pass. The
 * result may share x's memory if no layer computes. All that it can change is a lazy layer, which gets its size once.
 */
DEVMAT_API devmat_status devmat_model_predict(const devmat_model* model, const devmat_tensor* x, devmat_stream* stream,
                                              devmat_tensor** out);

/* The names of the parameters, such as "1.weight" or "fc1.bias", in the layers' order. Those of a lazy layer are listed
 * before it has a size. */
DEVMAT_API devmat_status devmat_model_parameter_count(const devmat_model* model, int32_t* out);
DEVMAT_API devmat_status devmat_model_parameter_name(const devmat_model* model, int32_t index, char** out);

typedef int32_t devmat_parameter_part;
#define DEVMAT_PARAMETER_VALUE 0
#define DEVMAT_PARAMETER_GRADIENT 1      /* after a backward pass */
#define DEVMAT_PARAMETER_FIRST_MOMENT 2  /* after a step of Adam, or of SGD with momentum */
#define DEVMAT_PARAMETER_SECOND_MOMENT 3 /* after a step of Adam */

/* One of a parameter's tensors, not a copy: writing to it changes the model. DEVMAT_ERROR_NOT_FOUND for an unknown
 * name; DEVMAT_ERROR_STATE if the tensor does not exist yet. A value stays in place until the model is moved or cast;
 * ask for the others anew after each backward pass or step. */
DEVMAT_API devmat_status devmat_model_parameter(const devmat_model* model, const char* name, devmat_parameter_part part,
                                                devmat_tensor** out);

#define DEVMAT_LOAD_CAST 1U /* convert float tensors of another dtype; without it they are refused */

/* Copies `count` tensors, from any device, into the parameters of those names, and gives lazy layers their size. If any
 * name is missing, extra or misshapen, the message lists them and nothing changes. The status is DEVMAT_ERROR_SHAPE if
 * only shapes differ, and DEVMAT_ERROR_INVALID_ARGUMENT if names do. */
DEVMAT_API devmat_status devmat_model_load_state(devmat_model* model, const char* const* names,
                                                 const devmat_tensor* const* tensors, int32_t count, uint32_t flags,
                                                 devmat_stream* stream);

DEVMAT_END_DECLS

#endif
