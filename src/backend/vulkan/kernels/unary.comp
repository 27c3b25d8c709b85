#version 460
// Variants: float32 float64 integer
#include "common.glsl"
#include "formulas.glsl"

CONSTANT(0, kOp);
CONSTANT(1, kResult);
CONSTANT(2, kInput);
ARGUMENTS {
  Loop loop;
  int64_t result_dtype, dtype;
};
DEFINE_LOCATE(locate, loop)

void main() {
  work_as(dtype);
  FOR_EACH(i, loop.size) {
    const i64vec4 at = locate(i);
    store(at[0], TYPE(kResult, result_dtype), unary_formula(kOp, load(at[1], TYPE(kInput, dtype))));
  }
}
