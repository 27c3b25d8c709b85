/* Trains softmax regression and a small network on Fashion-MNIST.
 *
 *   example_fashion_mnist [GPUS [EPOCHS [FOLDER]]]
 *
 * FOLDER holds the four gzipped IDX files; by default it is where Debian's dataset-fashion-mnist puts them. */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier): for clock_gettime */

#include <devmat/devmat.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <zlib.h>

enum { MOST_EPOCHS = 1000, BATCH_SIZE = 256, CLASSES = 10, HIDDEN = 256 };

static void check(devmat_status status) {
  if (status == DEVMAT_OK) return;
  fprintf(stderr, "%s\n", devmat_last_error());
  exit(1);
}

static double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* An IDX file of bytes is 0, 0, 8, the number of dimensions, their big-endian sizes, and then the elements. */
static devmat_tensor* read_idx(const char* folder, const char* name, int32_t ndim) {
  char path[4096];
  snprintf(path, sizeof(path), "%s/%s-idx%d-ubyte.gz", folder, name, (int)ndim);
  gzFile file = gzopen(path, "rb");
  unsigned char word[4];
  int valid = file != NULL && gzread(file, word, 4) == 4 && word[2] == 8 && word[3] == ndim;
  int64_t shape[3] = {0, 0, 0};
  for (int32_t d = 0; valid && d < ndim; ++d) {
    valid = gzread(file, word, 4) == 4;
    for (int i = 0; i < 4; ++i) shape[d] = shape[d] * 256 + word[i];
  }
  devmat_tensor* bytes = NULL;
  if (valid) check(devmat_tensor_empty(shape, ndim, DEVMAT_UINT8, devmat_cpu(), NULL, &bytes));
  const size_t size = (size_t)devmat_tensor_size(bytes);
  if (!valid || gzfread(devmat_tensor_data(bytes), 1, size, file) != size) {
    fprintf(stderr, "cannot read %s; install dataset-fashion-mnist, or name the folder that has it\n", path);
    exit(1);
  }
  gzclose(file);
  return bytes;
}

/* Pixels from 0 to 1. */
static devmat_tensor* read_images(const char* folder, const char* name) {
  devmat_tensor* bytes = read_idx(folder, name, 3);
  devmat_tensor* images = NULL;
  check(devmat_tensor_cast(bytes, DEVMAT_FLOAT32, NULL, &images));
  check(devmat_binary_scalar_into(DEVMAT_BINARY_DIVIDE, images, 255, images, NULL));
  devmat_tensor_release(bytes);
  return images;
}

static devmat_model* make_layer(devmat_layer_kind kind, int64_t outputs) {
  const devmat_layer_options options = {
      .struct_size = sizeof(options), .kind = kind, .device = devmat_cpu(), .outputs = outputs};
  devmat_model* layer = NULL;
  check(devmat_model_create(&options, NULL, &layer));
  return layer;
}

static void append(devmat_model* model, devmat_layer_kind kind, int64_t outputs) {
  devmat_model* layer = make_layer(kind, outputs);
  check(devmat_model_append(model, NULL, layer));
  devmat_model_release(layer);
}

static double last(const devmat_trainer* trainer, const char* key) {
  double values[MOST_EPOCHS];
  int32_t count = 0;
  check(devmat_trainer_history(trainer, key, values, MOST_EPOCHS, &count));
  return values[count - 1];
}

static int32_t show_epoch(void* trainer, const devmat_progress* progress) {
  if (progress->event != DEVMAT_PROGRESS_EPOCH) return 0;
  printf("  epoch %2d: train loss %.4f, test accuracy %.4f\n", (int)progress->epoch + 1, last(trainer, "train_loss"),
         last(trainer, "val_accuracy"));
  return 0;
}

static void train(const char* name, int64_t hidden, devmat_trainer* trainer, const devmat_data data[2]) {
  devmat_model* model = make_layer(DEVMAT_LAYER_SEQUENTIAL, 0);
  append(model, DEVMAT_LAYER_FLATTEN, 0);
  if (hidden > 0) {
    append(model, DEVMAT_LAYER_LAZY_LINEAR, hidden);
    append(model, DEVMAT_LAYER_RELU, 0);
  }
  append(model, DEVMAT_LAYER_LAZY_LINEAR, CLASSES);

  devmat_optimizer sgd;
  check(devmat_optimizer_init(DEVMAT_OPTIMIZER_SGD, 0.1, sizeof(sgd), &sgd));
  const devmat_fit_options options = {.struct_size = sizeof(options),
                                      .train = &data[0],
                                      .validation = &data[1],
                                      .optimizer = &sgd,
                                      .batch_size = BATCH_SIZE,
                                      .loss = DEVMAT_LOSS_CROSS_ENTROPY,
                                      .progress = show_epoch,
                                      .context = trainer};
  printf("%s\n", name);
  const double start = seconds();
  check(devmat_trainer_fit(trainer, model, &options));
  printf("  %.2f s\n", seconds() - start);
  devmat_model_release(model);
}

int main(int argc, char** argv) {
  const int32_t epochs = argc > 2 ? (int32_t)strtol(argv[2], NULL, 10) : 10;
  const devmat_trainer_options options = {.struct_size = sizeof(options),
                                          .max_epochs = epochs < MOST_EPOCHS ? epochs : MOST_EPOCHS,
                                          .num_gpus = argc > 1 ? (int32_t)strtol(argv[1], NULL, 10) : 1};
  const char* folder = argc > 3 ? argv[3] : "/usr/share/datasets/fashion-mnist";

  devmat_trainer* trainer = NULL;
  devmat_device first = DEVMAT_DEVICE_INVALID;
  int32_t devices = 0;
  char* name = NULL;
  check(devmat_trainer_create(&options, &trainer));
  check(devmat_trainer_devices(trainer, &first, 1, &devices));
  check(devmat_device_get_text(first, "name", &name));
  printf("training on %d x %s\n", (int)devices, name);
  devmat_string_release(name);

  devmat_tensor* tensors[] = {read_images(folder, "train-images"), read_idx(folder, "train-labels", 1),
                              read_images(folder, "t10k-images"), read_idx(folder, "t10k-labels", 1)};
  const devmat_data data[] = {{.struct_size = sizeof(devmat_data), .x = tensors[0], .y = tensors[1]},
                              {.struct_size = sizeof(devmat_data), .x = tensors[2], .y = tensors[3]}};
  train("softmax regression", 0, trainer, data);
  train("MLP 784-256-10", HIDDEN, trainer, data);

  for (int i = 0; i < 4; ++i) devmat_tensor_release(tensors[i]);
  devmat_trainer_release(trainer);
  return 0;
}
