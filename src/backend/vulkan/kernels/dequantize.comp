#version 460
// Variants: float32
#include "common.glsl"
#include "blocks.glsl"

CONSTANT(0, kFormat);
ARGUMENTS { int64_t to, from, quads; };

void main() {
  FOR_EACH(quad, quads) {
    const vec4 weights = weights_at(kFormat - kBlockFormatBase, from, quad);
    [[unroll]] for (int i = 0; i < 4; ++i) store_work(to + 16 * quad + 4 * i, weights[i]);
  }
}
