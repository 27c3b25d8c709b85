/* The trainer: it moves a model and its batches to one or more devices, and runs the epochs. */
#ifndef DEVMAT_TRAINER_H
#define DEVMAT_TRAINER_H

#include "devmat/group.h"
#include "devmat/training.h"

DEVMAT_BEGIN_DECLS

typedef struct devmat_trainer devmat_trainer;

typedef struct devmat_trainer_options {
  size_t struct_size;
  int32_t max_epochs;
  int32_t num_gpus;         /* as many of these as exist are used; with none, the CPU */
  double gradient_clip_val; /* the largest global norm of the gradients; 0 is no clipping */
  uint64_t seed;            /* of shuffling and Dropout in the first run; each later one derives its own */
  /* NULL, or the devices and processes to train on, in place of num_gpus. The trainer keeps its own reference. Every
   * process makes the same calls with the same data, and works on its share of each batch; all start from the
   * parameters of the first, and end with the same parameters and history. */
  devmat_group* group;
} devmat_trainer_options;

DEVMAT_API devmat_status devmat_trainer_create(const devmat_trainer_options* options, devmat_trainer** out);
DEVMAT_API void devmat_trainer_release(devmat_trainer* trainer);

/* This process's devices; a model ends up on the first. `count` is the total, even if fewer fit. */
DEVMAT_API devmat_status devmat_trainer_devices(const devmat_trainer* trainer, devmat_device* devices, int32_t capacity,
                                                int32_t* count);

/* Rows of inputs and targets, on any device: either two tensors or a callback. Inputs have the model's dtype. */
typedef struct devmat_data {
  size_t struct_size;
  const devmat_tensor* x; /* (rows, ...) */
  const devmat_tensor* y;
  /* Sets *x and *y to batch `index` of `epoch`, or leaves them NULL if the epoch has no more. The trainer releases
   * them, and the next call may refill the same tensors or host memory. Indices rise by 1 from 0, or from where a
   * resumed run had got to; a GPU asks for one batch ahead. A resumed run that gets no batch asks for the one before,
   * to tell the epoch's end from shorter data. Any status but DEVMAT_OK ends the fit with that status. */
  devmat_status (*batch)(void* context, int32_t epoch, int64_t index, devmat_tensor** x, devmat_tensor** y);
  void* context;
  /* May be NULL. Why `batch` has just returned that status, for the fit's message; valid until the next callback. If it
   * was a call to devmat that failed, return devmat_last_error(). */
  const char* (*describe)(void* context, devmat_status status);
} devmat_data;

/* Later versions may add events: ignore any that you do not know. */
typedef int32_t devmat_progress_event;
#define DEVMAT_PROGRESS_STEP 1       /* a training step has been queued */
#define DEVMAT_PROGRESS_VALIDATION 2 /* a validation batch has been queued */
#define DEVMAT_PROGRESS_EPOCH 3      /* the epoch has ended, and is in the history */

/* devmat fills it. Before you read a field that a later version adds, check that struct_size covers it. */
typedef struct devmat_progress {
  size_t struct_size;
  devmat_progress_event event;
  int32_t epoch;   /* from 0 */
  int64_t done;    /* batches so far, of this epoch's training or validation */
  int64_t batches; /* out of how many; 0 if that is not known */
} devmat_progress;

typedef struct devmat_fit_options {
  size_t struct_size;
  const devmat_data* train;
  const devmat_data* validation;     /* may be NULL */
  const devmat_optimizer* optimizer; /* read again after each call of `progress`, which may change it */
  int64_t batch_size; /* for data that is tensors, over all devices together; the last batch may be shorter */
  devmat_loss_kind loss;
  int32_t no_shuffle; /* 0: training tensors are shuffled anew for each epoch */
  /* 0: start at epoch 0, with no history and no optimiser state. Otherwise go on from where the last fit ended, or from
   * the checkpoint that was loaded, up to max_epochs. In mid-epoch, data that is shorter than it was, or is shuffled
   * and of another length, is DEVMAT_ERROR_INVALID_ARGUMENT. */
  int32_t resume;
  uint32_t reserved;
  /* May be NULL. To stop the run, return anything but 0: the fit then succeeds, and can be resumed. In a group, all
   * processes must stop at the same point. The callback may read the model, predict with it, save a checkpoint, and
   * write to parameters and moments, of which the first process's go to all. */
  int32_t (*progress)(void* context, const devmat_progress* progress);
  void* context;
} devmat_fit_options;

/* Trains, and returns when the work is done. Callbacks run on the calling thread. A loss, a gradient or an updated
 * parameter that is not finite is DEVMAT_ERROR_STATE and a bad label DEVMAT_ERROR_INDEX: at once on the CPU alone, or
 * else by the end of the epoch or of the fit. Either way, the model keeps the parameters and the optimiser's state that
 * it had before that step. */
DEVMAT_API devmat_status devmat_trainer_fit(devmat_trainer* trainer, devmat_model* model,
                                            const devmat_fit_options* options);

/* One value for each finished epoch, of "train_loss", "train_accuracy", "val_loss" or "val_accuracy". There are none
 * if no epoch measured it, and NaN stands for an epoch that did not. `count` is the total, even if fewer fit. */
DEVMAT_API devmat_status devmat_trainer_history(const devmat_trainer* trainer, const char* key, double* values,
                                                int32_t capacity, int32_t* count);

/* A checkpoint is one .safetensors file, written atomically: the parameters, the optimiser's state, the history, the
 * seed and the place in the run. Save between fits, or from the progress callback. */
DEVMAT_API devmat_status devmat_trainer_save(const devmat_trainer* trainer, const devmat_model* model,
                                             const char* path);

/* Restores one into a model with the same layers, on whichever device that is, for a fit with `resume`. `flags` is as
 * for devmat_model_load_state(). A newer format is DEVMAT_ERROR_UNSUPPORTED. */
DEVMAT_API devmat_status devmat_trainer_load(devmat_trainer* trainer, devmat_model* model, const char* path,
                                             uint32_t flags);

DEVMAT_END_DECLS

#endif
