#version 460
// Variants: integer
#include "common.glsl"

// core/commands/write_rows.hpp. With several indices, two passes first find the last that names each row.
CONSTANT(0, kSize);
ARGUMENTS {
  Loop row;
  int64_t indices, count, rows, target_stride, value_stride, index_dtype, fault, fault_kind, winners, pass;
};
DEFINE_LOCATE(locate, row)

const int kClear = 0;
const int kWrite = 2;

void main() {
  const int64_t each = pass == kWrite ? row.size : 1;
  FOR_EACH(item, count * each) {
    const int64_t i = quotient(item, each);
    const int64_t index = load_index(indices + i * size_of(TYPE(0, index_dtype)), index_dtype);
    const int64_t target = index < 0 ? index + rows : index;
    if (target < 0 || target >= rows) {
      if (pass == kWrite) note_fault(fault, int(fault_kind), index, rows);
    } else if (pass == kClear) {
      store_bits(winners + 4 * target, 4, 0);
    } else if (pass != kWrite) {
      atomicMax(Bits32(uint64_t(winners + 4 * target)).value, uint(i));
    } else if (count == 1 || load32(winners + 4 * target) == uint(i)) {
      const i64vec4 at = locate(item - i * each);
      store_bits(at[0] + target * target_stride, kSize, load_bits(at[1] + i * value_stride, kSize));
    }
  }
}
