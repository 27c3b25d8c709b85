#version 460
// Variants: float32 float64 integer
#include "common.glsl"
#include "formulas.glsl"

CONSTANT(0, kType);
ARGUMENTS { int64_t data, size, dtype, start, start_low, step, step_low; };

T element(int64_t i) {
#ifdef INTEGER
  return start + i * step;
#else
  // The low parts hold what a float drops of a double, or of the position.
  const T place = T(i);
  const Wide product = two_product(place, real(step));
  const Wide sum = two_sum(product.high, real(start));
  precise T low = sum.low + product.low + (place * real(step_low) + T(i - int64_t(place)) * real(step) + real(start_low));
  return rounded(Wide(sum.high, low));
#endif
}

void main() {
  const Type type = TYPE(kType, dtype);
  FOR_EACH(i, size) store(data + i * size_of(type), type, element(i));
}
