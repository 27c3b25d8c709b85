#version 460
// Variants: integer
#include "common.glsl"

CONSTANT(0, kSize);
ARGUMENTS {
  Loop loop;
  uint64_t bits;
};
DEFINE_LOCATE(locate, loop)

void main() {
  FOR_EACH(i, loop.size) store_bits(locate(i)[0], kSize, bits);
}
