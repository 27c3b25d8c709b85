// What the kernels of a product share. A dispatch covers `parts` spans of K, from `first_k` on. With one span in all,
// it finishes C itself. Otherwise each part adds to its own dense sums, which product_finish.comp merges.
#include "formulas.glsl"

CONSTANT(0, kA);
CONSTANT(1, kB);
CONSTANT(2, kC);
CONSTANT(3, kActivation);

struct Matrices {
  int64_t data, row_stride, column_stride, batch_stride;
};

ARGUMENTS {
  Matrices a, b, c;
  int64_t batch, m, n, k, alpha, beta, reads_c, bias, sums, first_k;
  int64_t rows, row_length, parts, span, across;
};

int64_t element_of(Matrices x, int64_t matrix, int64_t row, int64_t column) {
  return x.data + matrix * x.batch_stride + row * x.row_stride + column * x.column_stride;
}

T load_a(int64_t matrix, int64_t i, int64_t l) { return load(element_of(a, matrix, i, l), TYPE(kA, 0)); }
T load_b(int64_t matrix, int64_t l, int64_t j) { return load(element_of(b, matrix, l, j), TYPE(kB, 0)); }

int64_t sum_at(int64_t part, int64_t matrix, int64_t i, int64_t j) {
  return sums + (((part * batch + matrix) * m + i) * n + j) * kWorkSize;
}

void finish(int64_t matrix, int64_t i, int64_t j, T sum) {
  const Type type = TYPE(kC, 0);
  const int64_t at = element_of(c, matrix, i, j);
  T value = k > 0 ? real(alpha) * sum : T(0);
  if (reads_c != 0) value += real(beta) * load(at, type);
  if (bias != 0) value += load(bias + j * size_of(type), type);
  store(at, type, activate(kActivation, value));
}

void deliver(int64_t part, int64_t matrix, int64_t i, int64_t j, T sum) {
  if (sums == 0) {
    finish(matrix, i, j, sum);
    return;
  }
  const int64_t at = sum_at(part, matrix, i, j);
  if (first_k > 0) sum += load_work(at);
  store_work(at, sum);
}
