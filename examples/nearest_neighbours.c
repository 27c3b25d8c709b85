/* A nearest-neighbour search by cosine similarity. The matrix stays on the best device, several threads query it at
 * once, and each query reads back only its ten best rows.
 *
 *   example_nearest_neighbours [ROWS [QUERIES_PER_THREAD]]
 */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier): for clock_gettime */
#include <devmat/devmat.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { kWidth = 384, kBest = 10, kThreads = 4 };

typedef struct {
  const devmat_tensor* rows;
  int64_t first_query;
  int64_t queries;
  int64_t found; /* queries whose best row was the one that they were made from */
} Worker;

static void check(devmat_status status) {
  if (status == DEVMAT_OK) return;
  fprintf(stderr, "%s\n", devmat_last_error());
  exit(1);
}

static double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Random rows of length 1, made on the device. They stand in for a model's embeddings. */
static devmat_tensor* make_rows(int64_t count, devmat_device device) {
  const int64_t shape[] = {count, kWidth};
  const int32_t along_rows = 1;
  devmat_tensor* rows = NULL;
  devmat_tensor* lengths = NULL;
  check(devmat_tensor_normal(0, 1, /*seed=*/1, 0, shape, 2, DEVMAT_FLOAT32, device, NULL, &rows));
  check(devmat_reduce(DEVMAT_REDUCE_NORM, rows, &along_rows, 1, DEVMAT_REDUCE_KEEP_DIMS, NULL, &lengths));
  check(devmat_binary_into(DEVMAT_BINARY_DIVIDE, rows, lengths, rows, NULL));
  devmat_tensor_release(lengths);
  return rows;
}

/* One of the rows plus noise, so that the right answer is known. */
static devmat_tensor* make_query(const devmat_tensor* rows, int64_t source, devmat_stream* stream) {
  const int64_t width = kWidth;
  devmat_tensor* row = NULL;
  devmat_tensor* query = NULL;
  check(devmat_tensor_select(rows, 0, source, &row));
  check(devmat_tensor_normal(0, 0.05, /*seed=*/2, source * kWidth, &width, 1, DEVMAT_FLOAT32,
                             devmat_tensor_device(rows), stream, &query));
  check(devmat_binary_into(DEVMAT_BINARY_ADD, query, row, query, stream));
  devmat_tensor_release(row);
  return query;
}

static void search(const devmat_tensor* rows, const devmat_tensor* query, devmat_stream* stream, int64_t best[kBest]) {
  devmat_tensor* scores = NULL;
  devmat_tensor* best_scores = NULL;
  devmat_tensor* best_rows = NULL;
  check(devmat_matmul(rows, query, stream, &scores));
  check(devmat_top_k(scores, kBest, 0, 0, stream, &best_scores, &best_rows));
  check(devmat_tensor_to_host(best_rows, best, kBest * sizeof best[0], stream));
  devmat_tensor_release(scores);
  devmat_tensor_release(best_scores);
  devmat_tensor_release(best_rows);
}

/* Each thread has a stream of its own. They only read the matrix, so none waits for another. */
static void* serve(void* argument) {
  Worker* worker = argument;
  devmat_stream* stream = NULL;
  check(devmat_stream_create(devmat_tensor_device(worker->rows), 0, &stream));
  for (int64_t i = 0; i < worker->queries; ++i) {
    const int64_t source = (worker->first_query + i) * 7919 % devmat_tensor_shape(worker->rows)[0];
    devmat_tensor* query = make_query(worker->rows, source, stream);
    int64_t best[kBest];
    search(worker->rows, query, stream, best);
    worker->found += best[0] == source;
    devmat_tensor_release(query);
  }
  devmat_stream_release(stream);
  return NULL;
}

int main(int argc, char** argv) {
  const long count = argc > 1 ? strtol(argv[1], NULL, 10) : 1000000;
  const long queries = argc > 2 ? strtol(argv[2], NULL, 10) : 8;
  if (count < kBest || count > 1000000000 || queries < 1 || queries > 1000000) {
    fprintf(stderr, "usage: %s [ROWS (10 to 1000000000) [QUERIES_PER_THREAD (1 to 1000000)]]\n", argv[0]);
    return 2;
  }
  const devmat_device device = devmat_best_device((size_t)count * kWidth * sizeof(float));
  devmat_tensor* rows = make_rows(count, device);
  check(devmat_device_synchronize(device));
  check(devmat_device_reset_statistics(device));

  const double start = seconds();
  Worker workers[kThreads];
  pthread_t threads[kThreads];
  for (int i = 0; i < kThreads; ++i) {
    workers[i] = (Worker){rows, i * queries, queries, 0};
    if (pthread_create(&threads[i], NULL, serve, &workers[i]) != 0) {
      fprintf(stderr, "cannot start a thread\n");
      return 1;
    }
  }
  long found = 0;
  for (int i = 0; i < kThreads; ++i) {
    pthread_join(threads[i], NULL);
    found += workers[i].found;
  }
  const double elapsed = seconds() - start;

  const long asked = kThreads * queries;
  char* name = NULL;
  int64_t bytes_read = 0;
  check(devmat_device_get_text(device, "name", &name));
  check(devmat_device_get_int(device, "bytes_out", &bytes_read));
  printf("%ld x %d on %s: %.1f queries a second\n", count, kWidth, name, (double)asked / elapsed);
  printf("%ld of %ld found their row; %ld bytes a query left a GPU\n", found, asked, (long)bytes_read / asked);
  devmat_string_release(name);
  devmat_tensor_release(rows);
  return found == asked ? 0 : 1;
}
