// core/math/formulas.hpp and activation.hpp, which GLSL cannot compile. The conformance suite holds the two together.

T relu(T x) { return less(x, T(0)) ? T(0) : x; }

#ifdef INTEGER

T integer_power(T base, T exponent) {
  if (less(exponent, 0) && base != 1 && base != -1) return 0;
  T power = 1;
  for (uint64_t bits = uint64_t(exponent); bits != 0; bits >>= 1, base *= base) {
    if ((bits & 1) != 0) power *= base;
  }
  return power;
}

T unary_formula(int op, T x) {
  switch (op) {
    case UNARY_NEGATE: return -x;
    case UNARY_ABS: return less(x, 0) ? -x : x;
    case UNARY_RELU: return relu(x);
    case UNARY_SIGN: return less(x, 0) ? -1 : T(x != 0);
    case UNARY_ISNAN: return 0;
    case UNARY_ISFINITE: return 1;
  }
  return x;
}

T floored_division(bool remainder, T a, T b) {
  if (b == 0) return 0;
  const uint64_t top = uint64_t(less(a, 0) ? -a : a);
  const uint64_t bottom = uint64_t(less(b, 0) ? -b : b);
  const T whole = less(a, 0) == less(b, 0) ? T(top / bottom) : -T((top + bottom - 1) / bottom);
  return remainder ? a - whole * b : whole;
}

// A running sum.
#define Total T
Total no_total() { return 0; }
void accumulate(inout Total total, T term) { total += term; }
T rounded(Total total) { return total; }
void store_total(int64_t at, Total total) { store_work(at, total); }
void accumulate_stored(inout Total total, int64_t at) { total += load_work(at); }

#else

#include "math.glsl"

const T kGeluTanhLinear = T(-2 * 0.79788456080286536LF);
const T kGeluTanhCubic = T(-2 * 0.79788456080286536LF * 0.044715LF);

T sigmoid(T x) { return divide(T(1), 1 + exponential(-x)); }
T gelu_tanh_share(T x) { return sigmoid(-x * (kGeluTanhLinear + kGeluTanhCubic * x * x)); }
// -infinity gives 0, not NaN.
T gated(T x, T share) { return magnitude_of(share) == 0 ? from_word(kSign) : x * share; }

T activate(int activation, T x) {
  switch (activation) {
    case ACTIVATION_RELU: return relu(x);
    case ACTIVATION_GELU: return gated(x, normal_share(x));
    case ACTIVATION_GELU_TANH: return gated(x, gelu_tanh_share(x));
    case ACTIVATION_SILU: return gated(x, sigmoid(x));
  }
  return x;
}

T unary_formula(int op, T x) {
  switch (op) {
    case UNARY_NEGATE: return from_word(to_word(x) ^ kSign);
    case UNARY_ABS: return from_word(magnitude_of(x));
    case UNARY_RELU: return relu(x);
    case UNARY_SQRT: return square_root(x);
    case UNARY_EXP: return exponential(x);
    case UNARY_LOG: return logarithm(x);
    case UNARY_TANH: return hyperbolic_tangent(x);
    case UNARY_SIGMOID: return sigmoid(x);
    case UNARY_GELU: return activate(ACTIVATION_GELU, x);
    case UNARY_GELU_TANH: return activate(ACTIVATION_GELU_TANH, x);
    case UNARY_SILU: return activate(ACTIVATION_SILU, x);
    case UNARY_SIN: return sine(x);
    case UNARY_COS: return cosine(x);
    case UNARY_FLOOR: return with_sign(floor(x), x);
    case UNARY_CEIL: return with_sign(ceil(x), x);
    case UNARY_ROUND: return nearest_whole(x);
    case UNARY_SIGN: return is_nan(x) ? x : magnitude_of(x) == 0 ? T(0) : with_sign(T(1), x);
    case UNARY_ISNAN: return T(is_nan(x));
    case UNARY_ISFINITE: return T(is_finite(x));
  }
  return NAN;
}

T floored_division(bool remainder, T a, T b) {
  const T rest = truncated_remainder(a, b);
  const bool overshot = magnitude_of(rest) != 0 && less(rest, T(0)) != less(b, T(0));
  if (remainder) return with_sign(overshot ? rest + b : rest, b);
  const T ratio = plus(divide(plus(a, -rest), b), -T(overshot));
  const T below = floor(ratio);
  return b == 0 ? divide(a, b) : with_sign(less(T(0.5), ratio - below) ? below + 1 : below, from_word(to_word(a) ^ to_word(b)));
}

// A running sum, which takes 16 bytes in memory.
#define Total Wide
Total no_total() { return Wide(from_word(kSign), T(0)); }
void store_total(int64_t at, Total total) {
  store_work(at, total.high);
  store_work(at + 8, total.low);
}
void accumulate_stored(inout Total total, int64_t at) {
  accumulate(total, load_work(at));
  total.low += load_work(at + 8);
}

#endif

// A comparison gives 0 or 1.
T binary_formula(int op, T a, T b) {
  const bool equal = !is_nan(a) && !is_nan(b) && a == b;
  switch (op) {
    case BINARY_ADD: return a + b;
    case BINARY_SUBTRACT: return a - b;
    case BINARY_MULTIPLY: return a * b;
#ifdef INTEGER
    case BINARY_POWER: return integer_power(a, b);
#else
    case BINARY_DIVIDE: return divide(a, b);
    case BINARY_POWER: return real_power(a, b);
#endif
    case BINARY_FLOOR_DIVIDE:
    case BINARY_REMAINDER: return floored_division(op == BINARY_REMAINDER, a, b);
    case BINARY_MINIMUM: return is_nan(a) || less(a, b) ? a : b;
    case BINARY_MAXIMUM: return is_nan(a) || less(b, a) ? a : b;
    case BINARY_EQUAL: return T(equal);
    case BINARY_NOT_EQUAL: return T(!equal);
    case BINARY_LESS: return T(less(a, b));
    case BINARY_LESS_EQUAL: return T(less(a, b) || equal);
    case BINARY_GREATER: return T(less(b, a));
    case BINARY_GREATER_EQUAL: return T(less(b, a) || equal);
  }
  return T(0);
}
