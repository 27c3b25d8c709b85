#version 460
// Variants: integer
#include "common.glsl"

CONSTANT(0, kSize);
ARGUMENTS {
  Loop loop;
  int64_t rows, row_stride, index_dtype, fault, fault_kind;
};
DEFINE_LOCATE(locate, loop)

void main() {
  FOR_EACH(i, loop.size) {
    const i64vec4 at = locate(i);
    const int64_t index = load_index(at[2], index_dtype);
    if (index >= -rows && index < rows) {
      store_bits(at[0], kSize, load_bits(at[1] + (index < 0 ? index + rows : index) * row_stride, kSize));
    } else {
      note_fault(fault, int(fault_kind), index, rows);
    }
  }
}
