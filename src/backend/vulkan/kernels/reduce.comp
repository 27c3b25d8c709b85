#version 460
// Variants: float32 float64 integer
#include "common.glsl"
#include "formulas.glsl"
#include "teams.glsl"

// As core/math/accumulator.hpp, but with a compensated sum in place of a float64 one.
CONSTANT(0, kOp);
CONSTANT(1, kResult);
CONSTANT(2, kInput);
ARGUMENTS {
  Loop results;
  Loop elements;
  int64_t result_dtype, dtype, operand_dtype;
  int64_t shares;  // where a row's parts leave their accumulators
  int64_t merges;  // if not 0, the rows are those accumulators
  TEAM_ARGUMENTS;
};
DEFINE_LOCATE(locate_result, results)
DEFINE_LOCATE(locate_element, elements)

const bool kLeast = kOp == REDUCE_MIN || kOp == REDUCE_ARGMIN;
const bool kExtreme = kLeast || kOp == REDUCE_MAX || kOp == REDUCE_ARGMAX;
const bool kVariance = kOp >= REDUCE_VARIANCE && kOp <= REDUCE_SAMPLE_STD_DEV;
const int kShareBytes = 48;

struct Accumulator {
  T value;
  T error;
  // Of an extreme: its index, or -1 for none. Of squares: the power of the scale, from -1 to 1. Of a product: that of 2.
  int64_t tag;
  // A variance is the squares of core/math/moments.hpp, with these.
  T center;
  T offset;
  int64_t count;
};

Accumulator holding(T value, T error, int64_t tag) { return Accumulator(value, error, tag, T(0), T(0), 0); }

Accumulator extreme_of(Accumulator a, Accumulator b) {
  const bool b_beats = (kLeast ? less(b.value, a.value) : less(a.value, b.value)) || (is_nan(b.value) && !is_nan(a.value));
  const bool a_beats = (kLeast ? less(a.value, b.value) : less(b.value, a.value)) || (is_nan(a.value) && !is_nan(b.value));
  return b.tag >= 0 && (a.tag < 0 || b_beats || (b.tag < a.tag && !a_beats)) ? b : a;
}

#ifdef INTEGER

Accumulator of_element(T x, int64_t index) { return holding(x, 0, index); }

Accumulator merge(Accumulator a, Accumulator b) {
  return kExtreme ? extreme_of(a, b) : holding(kOp == REDUCE_PROD ? a.value * b.value : a.value + b.value, 0, 0);
}

T result_of(Accumulator total) { return total.value; }

#else

// An element beyond 2^±kSafe is scaled by 2^∓kScale before it is squared.
const int kSafe = kWorkSize == 4 ? 40 : 400;
const int kScale = kWorkSize == 4 ? 80 : 600;

Accumulator square_of(T x) {
  const int tag = less(abs(x), power_of_two(-kSafe)) ? -1 : less(abs(x), power_of_two(kSafe)) ? 0 : 1;
  const T moderate = times(x, power_of_two(-tag * kScale));
  return holding(moderate * moderate, T(0), tag);
}

Accumulator rescaled(Accumulator a, int64_t tag) {
  return a.tag >= tag ? a : holding(scaled(a.value, 2 * kScale * (a.tag - tag)), T(0), tag);
}

Accumulator sum_of(Accumulator a, Accumulator b) {
  const Wide sum = two_sum(a.value, b.value);
  return holding(sum.high, plus(plus(a.error, b.error), sum.low), a.tag);
}

Accumulator sum_of_squares(Accumulator a, Accumulator b) { return sum_of(rescaled(a, b.tag), rescaled(b, a.tag)); }

Accumulator factor_of(Wide x, int64_t tag) {
  if (!is_finite(x.high) || magnitude_of(x.high) == 0) return holding(x.high, T(0), 0);
  int exponent;
  const T value = with_sign(T(significand_of(x.high, exponent)) * power_of_two(-kFraction), x.high);
  return holding(value, scaled(x.low, -exponent - kFraction), tag + exponent + kFraction);
}

Accumulator moments_of(Accumulator a, Accumulator b) {
  if (a.count == 0 || b.count == 0) return a.count == 0 ? b : a;
  const T apart = plus(plus(b.center, -a.center), plus(b.offset, -a.offset));
  const T share = divide(T(b.count), T(a.count + b.count));
  const Accumulator squares = sum_of_squares(sum_of_squares(a, b), square_of(apart * sqrt(share * T(a.count))));
  // The center follows the mean, so that the offset keeps only what rounding drops.
  const Wide mean = two_sum(a.center, plus(a.offset, apart * share));
  return Accumulator(squares.value, squares.error, squares.tag, mean.high, mean.low, a.count + b.count);
}

Accumulator of_element(T x, int64_t index) {
  if (kVariance) return Accumulator(is_finite(x) ? T(0) : NAN, T(0), -1, x, T(0), 1);
  if (kOp == REDUCE_PROD) return factor_of(Wide(x, T(0)), 0);
  return kOp == REDUCE_NORM ? square_of(x) : holding(x, T(0), index);
}

Accumulator merge(Accumulator a, Accumulator b) {
  if (kExtreme) return extreme_of(a, b);
  if (kVariance) return moments_of(a, b);
  if (kOp == REDUCE_PROD) return factor_of(wide_product(Wide(a.value, a.error), Wide(b.value, b.error)), a.tag + b.tag);
  return kOp == REDUCE_NORM ? sum_of_squares(a, b) : sum_of(a, b);
}

T result_of(Accumulator total) {
  if (kExtreme) return total.value;
  if (kOp == REDUCE_PROD) return scaled(total.value, total.tag);
  T sum = rounded(Wide(total.value, total.error));
  if (kOp == REDUCE_MEAN || kVariance) sum = divide(sum, T(elements.size - int(kOp >= REDUCE_SAMPLE_VARIANCE)));
  if (kOp == REDUCE_VARIANCE || kOp == REDUCE_SAMPLE_VARIANCE) return scaled(sum, 2 * kScale * total.tag);
  return kOp == REDUCE_NORM || kVariance ? scaled(square_root(sum), kScale * total.tag) : sum;
}

#endif

DEFINE_TEAM_MERGE(team_merge, Accumulator, merge)

Accumulator load_share(int64_t at) {
  return Accumulator(load_work(at), load_work(at + 8), int64_t(load64(at + 16)), load_work(at + 24), load_work(at + 32),
                     int64_t(load64(at + 40)));
}

void store_share(int64_t at, Accumulator share) {
  store_work(at, share.value);
  store_work(at + 8, share.error);
  store_bits(at + 16, 8, uint64_t(share.tag));
  store_work(at + 24, share.center);
  store_work(at + 32, share.offset);
  store_bits(at + 40, 8, uint64_t(share.count));
}

void main() {
  work_as(operand_dtype);
  const Member me = JOIN_TEAM();
  const i64vec4 at = locate_result(me.row);
  Accumulator total = kOp == REDUCE_PROD ? holding(T(1), T(0), 0) : holding(T(0), T(0), -1);
  FOR_SHARE(i, me) {
    Accumulator next;
    if (merges != 0) {
      next = load_share(shares + (me.row * row_length + i) * kShareBytes);
    } else {
      next = of_element(load(at[0] + locate_element(i)[0], TYPE(kInput, dtype)), i);
    }
    total = merge(total, next);
  }
  total = team_merge(me, total);
  if (!me.leads) return;
  if (parts > 1) {
    store_share(shares + (me.row * parts + me.part) * kShareBytes, total);
  } else if (kOp == REDUCE_ARGMIN || kOp == REDUCE_ARGMAX) {
    store_bits(at[1], 8, uint64_t(total.tag));
  } else {
    store(at[1], TYPE(kResult, result_dtype), result_of(total));
  }
}
