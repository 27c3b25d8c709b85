#version 460
// Variants: float32 float64
#include "common.glsl"
#include "blocks.glsl"
#include "product.glsl"
#include "teams.glsl"

// A product of up to four rows: a team takes a column of B. With kSwapped, of up to four columns: it takes a row of A.
// A quantised B is read from its blocks, and K then counts four weights at a time.
CONSTANT(4, kFlags);

const int kSwapped = kFlags & 1;
const int kMostRows = (kFlags & 2) != 0 ? 1 : 4;

struct Sums {
  T of[4];
};

Sums add(Sums x, Sums y) {
  [[unroll]] for (int r = 0; r < kMostRows; ++r) x.of[r] += y.of[r];
  return x;
}
DEFINE_TEAM_MERGE(team_sum, Sums, add)

void main() {
  const Member me = JOIN_TEAM();
  const int few = int(kSwapped != 0 ? n : m);
  const int64_t matrix = quotient(me.row, kSwapped != 0 ? m : n);
  const int64_t line = me.row - matrix * (kSwapped != 0 ? m : n);
  Sums total = Sums(T[](T(0), T(0), T(0), T(0)));
  FOR_SHARE(i, me) {
    const int64_t l = first_k + i;
    if (kB >= kBlockFormatBase) {
      const vec4 weights = weights_at(kB - kBlockFormatBase, b.data + line * b.column_stride, l);
      [[unroll]] for (int r = 0; r < kMostRows; ++r) {
        if (r < few) {
          [[unroll]] for (int j = 0; j < 4; ++j) total.of[r] += weights[j] * load_a(0, r, 4 * l + j);
        }
      }
      continue;
    }
    const T once = kSwapped != 0 ? load_a(matrix, line, l) : load_b(matrix, l, line);
    [[unroll]] for (int r = 0; r < kMostRows; ++r) {
      if (r < few) total.of[r] += once * (kSwapped != 0 ? load_b(matrix, l, r) : load_a(matrix, r, l));
    }
  }
  total = team_sum(me, total);
  if (!me.leads) return;
  for (int r = 0; r < few; ++r) deliver(me.part, matrix, kSwapped != 0 ? line : r, kSwapped != 0 ? r : line, total.of[r]);
}
