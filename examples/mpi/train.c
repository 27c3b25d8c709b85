/* Data-parallel training under MPI: each process takes a GPU of its machine, or the CPU, and a share of each batch.
 *
 *   mpirun -n 2 example_mpi_train [EPOCHS]
 *
 * The losses are the same, within rounding, for any number of processes. */
#include <devmat/devmat.h>
#include <devmat/mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 2001, FEATURES = 16, HIDDEN = 32, OUTPUTS = 4, BATCH_SIZE = 125 };

static int rank;

/* The other processes would get a status after the group's timeout. MPI_Abort ends them at once. */
static void check(devmat_status status) {
  if (status == DEVMAT_OK) return;
  fprintf(stderr, "process %d: %s\n", rank, devmat_last_error());
  MPI_Abort(MPI_COMM_WORLD, 1);
}

/* The processes on one machine take its GPUs in turn. */
static devmat_device pick_device(void) {
  MPI_Comm machine;
  int rank_here = 0;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &rank_here);
  MPI_Comm_free(&machine);
  const int32_t gpus = devmat_num_gpus();
  return gpus > 0 ? devmat_try_gpu(rank_here % gpus) : devmat_cpu();
}

static devmat_tensor* normal(int64_t rows, int64_t columns, double deviation, uint64_t seed) {
  const int64_t shape[] = {rows, columns};
  devmat_tensor* values = NULL;
  check(devmat_tensor_normal(0, deviation, seed, 0, shape, 2, DEVMAT_FLOAT32, devmat_cpu(), NULL, &values));
  return values;
}

static devmat_model* make_model(void) {
  const devmat_layer_options layers[] = {{.kind = DEVMAT_LAYER_SEQUENTIAL},
                                         {.kind = DEVMAT_LAYER_LINEAR, .inputs = FEATURES, .outputs = HIDDEN},
                                         {.kind = DEVMAT_LAYER_TANH},
                                         {.kind = DEVMAT_LAYER_LINEAR, .inputs = HIDDEN, .outputs = OUTPUTS}};
  devmat_model* model = NULL;
  for (size_t i = 0; i < sizeof(layers) / sizeof(layers[0]); ++i) {
    devmat_layer_options options = layers[i];
    options.struct_size = sizeof(options);
    options.device = devmat_cpu();
    devmat_model* layer = NULL;
    check(devmat_model_create(&options, NULL, i == 0 ? &model : &layer));
    if (layer != NULL) check(devmat_model_append(model, NULL, layer));
    devmat_model_release(layer);
  }
  return model;
}

static void train(devmat_trainer* trainer) {
  /* Every process has all the data. Here the same seeds give them the same: y = tanh(x w). */
  devmat_tensor* x = normal(ROWS, FEATURES, 1, 1);
  devmat_tensor* w = normal(FEATURES, OUTPUTS, 0.25, 2);
  devmat_tensor* y = NULL;
  check(devmat_matmul(x, w, NULL, &y));
  check(devmat_unary_into(DEVMAT_UNARY_TANH, y, y, NULL));

  devmat_model* model = make_model();
  const devmat_data data = {.struct_size = sizeof(data), .x = x, .y = y};
  devmat_optimizer sgd;
  check(devmat_optimizer_init(DEVMAT_OPTIMIZER_SGD, 0.2, sizeof(sgd), &sgd));
  const devmat_fit_options options = {.struct_size = sizeof(options),
                                      .train = &data,
                                      .optimizer = &sgd,
                                      .batch_size = BATCH_SIZE,
                                      .loss = DEVMAT_LOSS_MSE};
  check(devmat_trainer_fit(trainer, model, &options));

  devmat_model_release(model);
  devmat_tensor_release(y);
  devmat_tensor_release(w);
  devmat_tensor_release(x);
}

static void print_losses(const devmat_trainer* trainer) {
  double losses[100];
  int32_t count = 0;
  check(devmat_trainer_history(trainer, "train_loss", losses, 100, &count));
  for (int i = 0; i < count && i < 100; ++i) printf("epoch %d: loss %.7f\n", i + 1, losses[i]);
}

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  const devmat_device device = pick_device();
  const devmat_group_options group_options = {.struct_size = sizeof(group_options), .timeout = 60};
  devmat_group* group = NULL;
  check(devmat_mpi_group_create(MPI_COMM_WORLD, &device, 1, &group_options, &group));
  if (rank == 0) printf("ranks: %d, transport: %s\n", (int)devmat_group_size(group), devmat_group_transport(group));

  const devmat_trainer_options options = {
      .struct_size = sizeof(options), .max_epochs = argc > 1 ? (int32_t)strtol(argv[1], NULL, 10) : 5, .group = group};
  devmat_trainer* trainer = NULL;
  check(devmat_trainer_create(&options, &trainer));
  train(trainer);
  if (rank == 0) print_losses(trainer);

  devmat_trainer_release(trainer);
  devmat_group_release(group);
  MPI_Finalize();
  return 0;
}
