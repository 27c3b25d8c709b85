#version 460
// Variants: float32 float64
#include "common.glsl"
#include "formulas.glsl"

// core/commands/random.hpp says which number each element gets.
CONSTANT(0, kType);
CONSTANT(1, kNormal);
ARGUMENTS { int64_t data, size, seed, first_counter, counters, skipped, shift, scale, most; };

const int kCount = 16 / kWorkSize;

uvec4 philox(uint64_t counter) {
  uvec4 words = uvec4(unpackUint2x32(counter), 0, 0);
  uvec2 key = unpackUint2x32(uint64_t(seed));
  [[unroll]] for (int pass = 0; pass < 10; ++pass) {
    uvec2 high, low;
    umulExtended(uvec2(0xD2511F53u, 0xCD9E8D57u), words.xz, high, low);
    words = uvec4(high.y ^ words.y ^ key.x, low.y, high.x ^ words.w ^ key.y, low.x);
    key += uvec2(0x9E3779B9u, 0xBB67AE85u);
  }
  return words;
}

T unit(uvec4 words, int i) {
#ifdef FLOAT64
  return T(packUint2x32(i == 0 ? words.xy : words.zw) >> 11) * power_of_two(-53);
#else
  return T(words[i] >> 8) * power_of_two(-24);
#endif
}

void put(int64_t i, T value) {
  if (i >= 0 && i < size) store(data + i * size_of(TYPE(kType, 0)), TYPE(kType, 0), value);
}

void main() {
  FOR_EACH(n, counters) {
    const uvec4 words = philox(uint64_t(first_counter + n));
    for (int i = 0; i < kCount; i += 2) {
      T a = unit(words, i);
      T b = unit(words, i + 1);
      if (kNormal != 0) {
        const T radius = real(scale) * square_root(-2 * logarithm(1 - a));
        const T angle = T(6.283185307179586LF) * b;
        a = real(shift) + radius * cosine(angle);
        b = real(shift) + radius * sine(angle);
      } else {
        a = min(fused(a, real(scale), real(shift)), real(most));
        b = min(fused(b, real(scale), real(shift)), real(most));
      }
      put(n * kCount - skipped + i, a);
      put(n * kCount - skipped + i + 1, b);
    }
  }
}
