#version 460
// Variants: float32 float64 integer
#include "common.glsl"
#include "formulas.glsl"

// core/commands/add_rows.hpp, over the sorted places. A first pass sums the run that goes on at each chunk's start. Then
// the place that starts a run adds up its own chunk, and those sums.
CONSTANT(0, kType);
ARGUMENTS {
  Loop row;
  int64_t indices, count, rows, target_stride, value_stride, index_dtype, fault, fault_kind;
  int64_t dtype, order, sorted_rows, chunk, totals, summing;
};
DEFINE_LOCATE(locate, row)

int64_t index_at(int64_t i) { return load_index(indices + i * size_of(TYPE(0, index_dtype)), index_dtype); }
bool in_range(int64_t index) { return index >= -rows && index < rows; }
int64_t row_at(int64_t place) { return int64_t(load64(sorted_rows + 8 * place)); }

void main() {
  const Type type = TYPE(kType, dtype);
  const int64_t number = quotient(global_index(), row.size);
  const int64_t element = global_index() - number * row.size;
  const int64_t place = summing != 0 ? number * chunk : number;
  if (place >= count) return;
  if (summing == 0 && !in_range(index_at(place))) note_fault(fault, int(fault_kind), index_at(place), rows);
  const int64_t target = row_at(place);
  if ((place == 0 || row_at(place - 1) != target) == (summing != 0)) return;
  const i64vec4 at = locate(element);
  int64_t next = quotient(place, chunk) + 1;
  Total total = no_total();
  for (int64_t p = place; p < min(next * chunk, count) && row_at(p) == target; ++p) {
    const int64_t i = int64_t(load64(order + 8 * p));
    if (in_range(index_at(i))) accumulate(total, load(at[1] + i * value_stride, type));
  }
  if (summing != 0) {
    store_total(totals + 16 * global_index(), total);
    return;
  }
  for (; next * chunk < count && row_at(next * chunk) == target; ++next) {
    accumulate_stored(total, totals + 16 * (next * row.size + element));
  }
  accumulate(total, load(at[0] + target * target_stride, type));
  store(at[0] + target * target_stride, type, rounded(total));
}
