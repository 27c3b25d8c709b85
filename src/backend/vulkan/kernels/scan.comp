#version 460
// Variants: float32 float64 integer
#include "common.glsl"
#include "formulas.glsl"

// Running sums. An invocation takes one chunk of one line: a first pass stores each chunk's total, and the second starts
// from those before its own.
CONSTANT(0, kType);
ARGUMENTS {
  Loop lines;
  int64_t line_length, output_stride, input_stride, result_dtype, dtype, chunk, totals, summing;
};
DEFINE_LOCATE(locate, lines)

void main() {
  const int64_t number = quotient(global_index(), lines.size);
  const int64_t line = global_index() - number * lines.size;
  if (number * chunk >= line_length) return;
  const i64vec4 at = locate(line);
  Total total = no_total();
  for (int64_t before = 0; summing == 0 && before < number; ++before) {
    accumulate_stored(total, totals + 16 * (before * lines.size + line));
  }
  for (int64_t i = number * chunk; i < min((number + 1) * chunk, line_length); ++i) {
    accumulate(total, load(at[1] + i * input_stride, TYPE(kType, dtype)));
    if (summing == 0) store(at[0] + i * output_stride, TYPE(kType, result_dtype), rounded(total));
  }
  if (summing != 0) store_total(totals + 16 * global_index(), total);
}
