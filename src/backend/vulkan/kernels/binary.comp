#version 460
// Variants: float32 float64 integer
#include "common.glsl"
#include "formulas.glsl"

CONSTANT(0, kOp);
CONSTANT(1, kResult);
CONSTANT(2, kInput);
CONSTANT(3, kScalar);
ARGUMENTS {
  Loop loop;
  int64_t result_dtype, dtype, scalar;
};
DEFINE_LOCATE(locate, loop)

T operand(int64_t at) {
  if (at == 0) return from_bits(uint64_t(scalar), TYPE(kScalar, dtype));
  return load(at, TYPE(kInput, dtype));
}

void main() {
  work_as(dtype);
  FOR_EACH(i, loop.size) {
    const i64vec4 at = locate(i);
    store(at[0], TYPE(kResult, result_dtype), binary_formula(kOp, operand(at[1]), operand(at[2])));
  }
}
