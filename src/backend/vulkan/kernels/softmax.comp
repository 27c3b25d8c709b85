#version 460
// Variants: float32 float64
#include "common.glsl"
#include "formulas.glsl"
#include "rows.glsl"

CONSTANT(0, kType);
CONSTANT(1, kLog);
ARGUMENTS {
  Loop starts;
  ROW_ARGUMENTS;
};
DEFINE_LOCATE(locate, starts)

#define X load(at[1] + i * size_of(type), type)

void main() {
  const Type type = TYPE(kType, 0);
  const Member me = JOIN_TEAM();
  const i64vec4 at = locate(me.row);
  T largest, sum;
  ROW_MAX(largest, 0, X)
  ROW_SUM(sum, 1, exponential(X - largest))
  const T normaliser = kLog != 0 ? logarithm(sum) : divide(T(1), sum);
  FOR_SHARE(i, me) {
    precise T shifted = X - largest;
    precise T y = kLog != 0 ? shifted - normaliser : exponential(shifted) * normaliser;
    store(at[0] + i * size_of(type), type, y);
  }
}
