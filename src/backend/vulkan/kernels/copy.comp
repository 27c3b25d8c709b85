#version 460
// Variants: integer
#include "common.glsl"

CONSTANT(0, kSize);
ARGUMENTS { Loop loop; };
DEFINE_LOCATE(locate, loop)

void main() {
  FOR_EACH(i, loop.size) {
    const i64vec4 at = locate(i);
    store_bits(at[0], kSize, load_bits(at[1], kSize));
  }
}
