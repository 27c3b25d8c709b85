#version 460
// Variants: float32 float64
#include "common.glsl"
#include "formulas.glsl"

// core/commands/rope.hpp. The angle has twice a T's digits, in place of float64.
CONSTANT(0, kType);
ARGUMENTS {
  Loop positions;
  Loop heads;
  int64_t factors, pairs, position_dtype, interleaved;
  int64_t ratio, ratio_low, per_turn, per_turn_low;  // of one pair's frequency to the one before; 1/2π
};
DEFINE_LOCATE(locate_position, positions)
DEFINE_LOCATE(locate_head, heads)

Wide turns_of(int64_t position, int64_t pair) {
  const T lead = T(position);
  Wide turns = wide_product(Wide(lead, T(position - int64_t(lead))), Wide(real(per_turn), real(per_turn_low)));
  Wide power = Wide(real(ratio), real(ratio_low));
  for (int64_t rest = pair; rest != 0; rest >>= 1, power = wide_product(power, power)) {
    if ((rest & 1) != 0) turns = wide_product(turns, power);
  }
  if (factors == 0) return turns;
  const T factor = T(uintBitsToFloat(load32(factors + 4 * pair)));
  const T inverse = 1 / factor;
  return wide_product(turns, Wide(inverse, fused(-inverse, factor, T(1)) * inverse));
}

void main() {
  const Type type = TYPE(kType, 0);
  FOR_EACH(i, positions.size * heads.size * pairs) {
    const int64_t row = quotient(i, pairs);
    const int64_t pair = i - row * pairs;
    const int64_t place = quotient(row, heads.size);
    const i64vec4 start = locate_position(place);
    const i64vec4 at = start + locate_head(row - place * heads.size) - heads.data;
    const Wide turns = turns_of(load_index(start[2], position_dtype), pair);
    const Wide angle = wide_product(two_sum(plus(turns.high, -nearest_whole(turns.high)), turns.low),
                                    Wide(4 * kHalfPi.high, 4 * kHalfPi.low));
    const T rough_sine = sine(angle.high);
    const T rough_cosine = cosine(angle.high);
    const T s = rough_sine + angle.low * rough_cosine;
    const T c = rough_cosine - angle.low * rough_sine;
    const int64_t first = (interleaved != 0 ? 2 * pair : pair) * size_of(type);
    const int64_t second = first + (interleaved != 0 ? 1 : pairs) * size_of(type);
    const T a = load(at[1] + first, type);
    const T b = load(at[1] + second, type);
    store(at[0] + first, type, a * c - b * s);
    store(at[0] + second, type, b * c + a * s);
  }
}
