#version 460
// Variants: integer
#include "common.glsl"

// core/commands/compress.hpp, by the mask's running sum.
CONSTANT(0, kSize);
ARGUMENTS {
  Loop places;
  Loop row;
  int64_t rows, ranks;
};
DEFINE_LOCATE(locate_place, places)
DEFINE_LOCATE(locate_within, row)

void main() {
  FOR_EACH(i, places.size * row.size) {
    const int64_t place = quotient(i, row.size);
    const int64_t rank = int64_t(load64(ranks + 8 * place));
    const i64vec4 start = locate_place(place);
    if (load8(start[0]) == 0 || rank > rows) continue;
    const i64vec4 at = locate_within(i - place * row.size);
    const uint64_t bits = start[1] != 0 ? load_bits(start[1] + at[1] - row.data[1], kSize) : uint64_t(place);
    store_bits(at[0] + (rank - 1) * row.size * kSize, kSize, bits);
  }
}
