#version 460
// Variants: float32 float64 integer
#include "common.glsl"

CONSTANT(0, kTo);
CONSTANT(1, kFrom);
ARGUMENTS {
  Loop loop;
  int64_t to, from;
};
DEFINE_LOCATE(locate, loop)

void main() {
  work_as(from);
  FOR_EACH(i, loop.size) {
    const i64vec4 at = locate(i);
    store(at[0], TYPE(kTo, to), load(at[1], TYPE(kFrom, from)));
  }
}
