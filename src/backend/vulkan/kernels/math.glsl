// Elementary functions of float and double. GLSL has none for double, and lets those for float be off by many digits.

// A number with twice the digits, as high + low.
struct Wide {
  T high;
  T low;
};

// Each rounds once, in this order. glslang never finishes following `precise` through a struct that is assigned to itself.
T plus(T a, T b) {
  precise T sum = a + b;
  return sum;
}

T times(T a, T b) {
  precise T product = a * b;
  return product;
}

Wide two_sum(T a, T b) {
  precise T sum = a + b;
  precise T added = sum - a;
  precise T error = (a - (sum - added)) + (b - added);
  return Wide(sum, error);
}

// Dekker's, since fma() need not be fused.
Wide two_product(T a, T b) {
  const WORD upper = ~WORD(0) << (kFraction / 2 + 1);
  const T a_high = from_word(to_word(a) & upper);
  const T b_high = from_word(to_word(b) & upper);
  precise T a_low = a - a_high;
  precise T b_low = b - b_high;
  precise T product = a * b;
  precise T error = ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low;
  return Wide(product, error);
}

// a·b + c, rounded once in all but ties.
T fused(T a, T b, T c) {
  const Wide product = two_product(a, b);
  const Wide sum = two_sum(product.high, c);
  precise T result = sum.high + (sum.low + product.low);
  return is_finite(result) ? result : sum.high;
}

// roundEven(), which some drivers get wrong for a large double.
T nearest_whole(T x) {
  const T big = power_of_two(kFraction);
  return less(abs(x), big) ? with_sign(plus(plus(abs(x), big), -big), x) : x;
}

// A sum whose error does not grow with its length.
void accumulate(inout Wide total, T term) {
  const Wide sum = two_sum(total.high, term);
  total = Wide(sum.high, plus(total.low, sum.low));
}

Wide wide_product(Wide a, Wide b) {
  const Wide product = two_product(a.high, b.high);
  if (!is_finite(product.high) || product.high == 0) return Wide(product.high, T(0));
  return two_sum(product.high, product.low + (a.high * b.low + a.low * b.high));
}

// x · 2^n, for any n.
T scaled(T x, int64_t n) {
  const int power = int(clamp(n, -3 * (kBias - 1), 3 * (kBias - 1)));
  return times(times(times(x, power_of_two(power / 3)), power_of_two(power / 3)), power_of_two(power - power / 3 * 2));
}

T rounded(Wide x) {
  precise T sum = x.high + x.low;
  return is_finite(x.low) && x.low != 0 ? sum : x.high;
}

bool is_moderate(T x) { return is_finite(x) && abs(x) > power_of_two(2 * kFraction - kBias); }

// Vulkan's division and root may be off by a few units, so each gets a step of Newton's.
T divide(T a, T b) {
  const T scale = abs(b) > power_of_two(kBias - 8) ? power_of_two(-16) : T(1);  // or 1 / b would be flushed
  precise T top = a * scale;
  precise T bottom = b * scale;
  precise T estimate = top / bottom;
  const Wide back = two_product(estimate, bottom);
  precise T better = estimate + ((top - back.high) - back.low) / bottom;
  return is_moderate(top) && is_moderate(estimate) && is_finite(better) ? better : estimate;
}

T square_root(T x) {
  if (less(x, T(0))) return NAN;
  if (!is_finite(x) || x == 0) return x;
  precise T estimate = sqrt(x);
  const Wide back = two_product(estimate, estimate);
  precise T better = estimate + ((x - back.high) - back.low) / (2 * estimate);
  return is_moderate(x) && is_finite(better) ? better : estimate;
}

#ifdef FLOAT64
const T kLn2High = 6.93147180369123816490e-01LF;
const T kLn2Low = 1.90821492927058770002e-10LF;
const Wide kHalfPi = Wide(1.5707963267948966LF, 6.123233995736766e-17LF);
const int kExpTerms = 13;
const int kLogTerms = 12;
const int kSineTerms = 9;
#else
const T kLn2High = 0.693145751953125;
const T kLn2Low = 1.42860682030941723212e-6;
const Wide kHalfPi = Wide(1.57079637050628662109, -4.37113900018624283e-8);
const int kExpTerms = 7;
const int kLogTerms = 6;
const int kSineTerms = 5;
#endif

// exp(x) = 2^power · (1 + result)
T reduced_exp(Wide x, out int power) {
  const T limit = T(0.7 * (kBias + kFraction + 2));
  const T within = clamp(x.high, -limit, limit);
  const T k = roundEven(within * T(1.4426950408889634LF));
  precise T r = (within - k * kLn2High) + ((within == x.high ? x.low : T(0)) - k * kLn2Low);
  T series = 1;
  [[unroll]] for (int n = kExpTerms; n > 2; --n) series = 1 + series * (r * (T(1) / T(n)));
  power = int(k);
  precise T result = r + r * r * (T(0.5) * series);
  return result;
}

T wide_exp(Wide x) {
  int power;
  precise T result = 1 + reduced_exp(x, power);
  result = result * power_of_two(power >> 1) * power_of_two(power - (power >> 1));
  return is_nan(x.high) ? x.high : result;
}

T exponential(T x) { return wide_exp(Wide(x, T(0))); }

T hyperbolic_tangent(T x) {
  int power;
  const T fraction = reduced_exp(Wide(2 * min(abs(x), T(20)), T(0)), power);
  precise T grown = power_of_two(power) * fraction + (power_of_two(power) - 1);
  precise T bottom = grown + 2;
  return is_nan(x) ? x : with_sign(divide(grown, bottom), x);
}

// |x| = significand · 2^exponent, with the significand's top bit at kFraction. x is finite, and not 0.
WORD significand_of(T x, out int exponent) {
  const WORD bits = magnitude_of(x);
  const int shift = max(kFraction - top_bit(bits), 0);
  exponent = max(int(bits >> kFraction), 1) - shift - kBias - kFraction;
  return (bits << shift) & ((WORD(1) << kFraction) - 1) | WORD(1) << kFraction;
}

// C's fmod(), which is exact.
T truncated_remainder(T a, T b) {
  if (!is_finite(a) || is_nan(b) || magnitude_of(b) == 0) return NAN;
  if (magnitude_of(a) < magnitude_of(b)) return a;
  int left, exponent;
  uint64_t rest = significand_of(a, left);
  const uint64_t divisor = significand_of(b, exponent);
  left -= exponent;
  do {
    const int shift = min(left, 63 - kFraction);
    rest = (rest << shift) % divisor;
    left -= shift;
  } while (left > 0);
  return with_sign(scaled(T(rest), exponent), a);
}

// Of a finite |x| that is not 0: log((1 + s) / (1 - s)) = 2s + 2s³/3 + ...
Wide wide_log(T x) {
  int exponent;
  T m = T(significand_of(x, exponent)) * power_of_two(-kFraction);
  exponent += kFraction;
  if (m > T(1.4142135623730951LF)) {
    m *= T(0.5);
    ++exponent;
  }
  precise T f = m - 1;
  const Wide bottom = two_sum(T(2), f);
  precise T s = f / bottom.high;
  const Wide back = two_product(s, bottom.high);
  precise T s_low = (((f - back.high) - back.low) - s * bottom.low) / bottom.high;
  const T z = s * s;
  T series = 0;
  [[unroll]] for (int n = kLogTerms; n > 0; --n) series = z * (T(2) / T(2 * n + 1) + series);
  const Wide head = two_sum(T(exponent) * kLn2High, 2 * s);
  precise T rest = head.low + (T(exponent) * kLn2Low + (2 * s_low * (1 + z) + s * series));
  return two_sum(head.high, rest);
}

T logarithm(T x) {
  if (magnitude_of(x) == 0) return -INFINITY;
  if (to_word(x) > kInfinityWord) return NAN;
  return is_finite(x) ? wide_log(x).high : x;
}

T real_power(T x, T y) {
  if (magnitude_of(y) == 0 || to_word(x) == to_word(T(1))) return 1;
  if (is_nan(x) || is_nan(y)) return NAN;
  const bool whole = floor(y) == y || !is_finite(y);
  const bool odd = whole && is_finite(y) && floor(y * T(0.5)) != y * T(0.5);
  T result;
  if (abs(x) == 1) {
    result = 1;
  } else if (magnitude_of(x) == 0 || !is_finite(x) || !is_finite(y)) {
    result = (abs(x) > 1) == (y > 0) ? INFINITY : T(0);
  } else {
    const Wide log_x = wide_log(x);
    const Wide product = two_product(log_x.high, y);
    result = wide_exp(Wide(product.high, product.low + log_x.low * y));
  }
  if (!whole && is_finite(x) && to_word(x) > kSign) return NAN;
  return odd ? with_sign(result, x) : result;
}

// The bits of 2/π, after 64 zeros.
const uint kTwoOverPi[] = {
    0x00000000u, 0x00000000u, 0xA2F9836Eu, 0x4E441529u, 0xFC2757D1u, 0xF534DDC0u, 0xDB629599u, 0x3C439041u,
    0xFE5163ABu, 0xDEBBC561u, 0xB7246E3Au, 0x424DD2E0u, 0x06492EEAu, 0x09D1921Cu, 0xFE1DEB1Cu, 0xB129A73Eu,
    0xE88235F5u, 0x2EBB4484u, 0xE99C7026u, 0xB45F7E41u, 0x3991D639u, 0x835339F4u, 0x9C845F8Bu, 0xBDF9283Bu,
    0x1FF897FFu, 0xDE05980Fu, 0xEF2F118Bu, 0x5A0A6D1Fu, 0x6D367ECFu, 0x27CB09B7u, 0x4F463F66u, 0x9E5FEA2Du,
    0x7527BAC7u, 0xEBE5F17Bu, 0x3D0739F7u, 0x8A5292EAu, 0x6BFB5FB1u, 0x1F8D5D08u, 0x56033046u, 0xFC7B6BABu,
    0xF0CFBC20u, 0x9AF4361Du};

// Payne and Hanek's reduction: |x| = quadrant · π/2 + result, modulo 2π.
Wide reduced_angle(T x, out int quadrant) {
  quadrant = 0;
  if (abs(x) < T(0.785)) return Wide(abs(x), T(0));
  int exponent;
  const uint64_t m = significand_of(x, exponent);
  const int first = exponent + 62;
  uint window[6];
  uint product[6];
  uint64_t carry = 0;
  [[unroll]] for (int i = 0; i < 6; ++i) {
    const int word = (first >> 5) + 5 - i;
    window[i] = uint((uint64_t(kTwoOverPi[word]) << 32 | kTwoOverPi[word + 1]) >> (32 - (first & 31)));
    carry += uint64_t(window[i]) * uint(m);
    product[i] = uint(carry);
    carry >>= 32;
  }
  carry = 0;
  [[unroll]] for (int i = 1; i < 6; ++i) {
    carry += uint64_t(window[i - 1]) * uint(m >> 32) + product[i];
    product[i] = uint(carry);
    carry >>= 32;
  }
  uint64_t high = (uint64_t(product[5]) << 32 | product[4]) << 2 | product[3] >> 30;
  uint64_t low = (uint64_t(product[3]) << 32 | product[2]) << 2 | product[1] >> 30;
  const bool rounds_up = high >> 63 != 0;
  quadrant = int(product[5] >> 30) + int(rounds_up);
  if (rounds_up) {
    high = ~high;
    low = ~low;
  }
  const T lead = T(high);
  const Wide turns = two_sum(lead, T(int64_t(high - uint64_t(lead))) + T(low) * power_of_two(-64));
  const Wide angle = two_product(turns.high, kHalfPi.high);
  const T scale = rounds_up ? -power_of_two(-64) : power_of_two(-64);
  return Wide(angle.high * scale, (angle.low + (turns.high * kHalfPi.low + turns.low * kHalfPi.high)) * scale);
}

// sin(|x| + quarter_turns · π/2)
T shifted_sine(T x, int quarter_turns) {
  if (!is_finite(x)) return NAN;
  int quadrant;
  const Wide r = reduced_angle(x, quadrant);
  quadrant += quarter_turns;
  const T z = r.high * r.high;
  T odd = 1;
  T even = 1;
  [[unroll]] for (int n = kSineTerms; n > 1; --n) {
    odd = 1 - odd * (z * (T(1) / T(2 * n * (2 * n + 1))));
    even = 1 - even * (z * (T(1) / T(2 * n * (2 * n - 1))));
  }
  precise T value = (quadrant & 1) == 0 ? r.high + (r.low - r.high * z * (T(1) / T(6)) * odd)
                                        : 1 - (T(0.5) * z * even + r.high * r.low);
  return (quadrant & 2) == 0 ? value : -value;
}

T sine(T x) { return from_word(to_word(shifted_sine(x, 0)) ^ to_word(x) & kSign); }
T cosine(T x) { return shifted_sine(x, 1); }

// The polynomial in 2t - 1, highest power first, that matches erfc(z)·exp(z²)/t at Chebyshev's nodes; t = 2/(2 + z).
#ifdef FLOAT64
const T kErfc[] = {
    1.25658722685961971e-9LF, -1.07397064906077765e-9LF, -1.00778136969874322e-8LF, 1.33098284117054192e-8LF,
    2.99957969091498503e-8LF, -6.99159912581110311e-8LF, -3.28796362276035573e-9LF, 1.79082790151256058e-7LF,
    -2.83840333695821921e-7LF, -1.41731482568045588e-8LF, 9.99681059790912133e-7LF, -1.81475023083968745e-6LF,
    -5.62201738929436373e-7LF, 8.05774418734809031e-6LF, -1.08482661700547182e-5LF, -1.70737402736262612e-5LF,
    7.22353981002332136e-5LF, -1.71858401596736326e-5LF, -3.31536754536941013e-4LF, 4.18648044317807663e-4LF,
    1.54530602965621693e-3LF, -3.23959253465501406e-3LF, -1.07553309447432121e-2LF, 1.82211157534614168e-2LF,
    1.39736046278027363e-1LF, 3.43580342206905114e-1LF, 5.10791352621011488e-1LF};
#else
const T kErfc[] = {
    -1.977334285e-6, 4.208787458e-5, -3.114843706e-5, -2.991996694e-4, 4.251971067e-4, 1.528997323e-3,
    -3.241045924e-3, -1.075156927e-2, 1.822123702e-2, 1.397357264e-1, 3.435803405e-1, 5.107913571e-1};
#endif

// Φ(x), which keeps its relative accuracy for negative x.
T normal_share(T x) {
  const T a = min(abs(x), T(40));
  const T t = divide(T(2), 2 + a * T(0.70710678118654752LF));
  T series = 0;
  [[unroll]] for (int i = 0; i < kErfc.length(); ++i) series = series * (2 * t - 1) + kErfc[i];
  const T tail = T(0.5) * t * series * wide_exp(two_product(T(-0.5) * a, a));
  return is_nan(x) ? x : x < 0 ? tail : 1 - tail;
}
