#version 460
// Variants: float32 float64
#include "common.glsl"
#include "formulas.glsl"
#include "rows.glsl"

// core/commands/layer_norm.hpp's two commands, and RmsNorm, which does not centre its rows.
CONSTANT(0, kType);
CONSTANT(1, kBackward);
CONSTANT(2, kCentres);
ARGUMENTS {
  int64_t result, weight_terms, upstream, source, weight, bias, epsilon;
  ROW_ARGUMENTS;
};

#define AT(data) (data + (me.row * row_length + i) * size_of(type))
#define COLUMN(data) load(data + i * size_of(type), type)
#define CENTRED centred(load(AT(source), type), first, mean)

// The mean is summed from the first element, so that a large common offset costs no digits.
T centred(T x, T first, T mean) {
  precise T difference = x - first - mean;
  return difference;
}

T square(T x) { return x * x; }

void main() {
  const Type type = TYPE(kType, 0);
  const Member me = JOIN_TEAM();
  const T count = T(row_length);
  T first = 0;
  T mean = 0;
  T sum;
  if (kCentres != 0) {
    first = load(source + me.row * row_length * size_of(type), type);
    ROW_SUM(sum, 0, CENTRED)
    mean = divide(sum, count);
  }
  ROW_SUM(sum, kCentres, square(CENTRED))
  // The squares may have left the type's range, and are then summed again.
  const T plain = sum / count + real(epsilon);
  const int far = kWorkSize == 4 ? 90 : 600;
  const T factor = power_of_two(less(power_of_two(far), plain) ? -far : less(plain, power_of_two(-far)) ? far : 0);
  T again;
  ROW_SUM(again, kCentres + 1, factor != 1 ? square(times(CENTRED, factor)) : T(0))
  const T scale = divide(factor, square_root(factor == 1 ? plain : again / count + times(real(epsilon), factor) * factor));
  if (kBackward == 0) {
    FOR_SHARE(i, me) {
      T y = CENTRED * scale * COLUMN(weight);
      if (bias != 0) y += COLUMN(bias);
      store(AT(result), type, y);
    }
    return;
  }
  T level, tilt;
  ROW_SUM(level, 3, load(AT(upstream), type) * COLUMN(weight))
  ROW_SUM(tilt, 4, load(AT(upstream), type) * COLUMN(weight) * CENTRED * scale)
  FOR_SHARE(i, me) {
    const T dy = load(AT(upstream), type);
    const T standard = CENTRED * scale;
    store(AT(result), type, (dy * COLUMN(weight) - level / count - standard * (tilt / count)) * scale);
    store(AT(weight_terms), type, dy * standard);
  }
}
