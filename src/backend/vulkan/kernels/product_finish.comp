#version 460
// Variants: float32 float64
#include "common.glsl"
#include "product.glsl"

void main() {
  FOR_EACH(item, batch * m * n) {
    const int64_t row = quotient(item, n);
    const int64_t matrix = quotient(row, m);
    T sum = 0;
    for (int64_t part = 0; part < parts; ++part) sum += load_work(sum_at(part, matrix, row - matrix * m, item - row * n));
    finish(matrix, row - matrix * m, item - row * n, sum);
  }
}
