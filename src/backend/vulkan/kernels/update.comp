#version 460
// Variants: float32 float64
#include "common.glsl"
#include "formulas.glsl"

// core/commands/update.hpp
ARGUMENTS {
  int64_t value, gradient, first, second, gate, gate_size, taken, size, trial;
  int64_t shrink, decay, rate, keep1, take1, keep2, take2, correction, epsilon;
};

// The gate's numbers may be wider than T, so they are read by their top words.
int64_t gate_word(int number) { return gate + (number + 1) * gate_size - 4; }
bool is_open(int number) {
  const uint exponent = gate_size == 8 ? 0x7FF00000u : 0x7F800000u;
  return gate == 0 || (load32(gate_word(number)) & exponent) != exponent;
}

void put(int64_t at, T x) {
  if (trial == 0) {
    store_work(at, x);
  } else if (!is_finite(x)) {
    store_bits(gate_word(1), 4, 0x7FF80000u);  // NaN at either width
  }
}

T flushed(T x) { return less(abs(x), power_of_two(1 - kBias)) ? T(0) : x; }

void main() {
  if (!is_open(0) || (trial == 0 && !is_open(1))) return;
  FOR_EACH(i, size) {
    const int64_t offset = i * kWorkSize;
    const T w = load_work(value + offset);
    T direction = load_work(gradient + offset) + real(decay) * w;
    if (second != 0) {
      const T mean = flushed(real(keep1) * load_work(first + offset) + real(take1) * direction);
      const T square = flushed(real(keep2) * load_work(second + offset) + real(take2) * direction * direction);
      put(first + offset, mean);
      put(second + offset, square);
      direction = divide(mean, square_root(square) * real(correction) + real(epsilon));
    } else if (first != 0) {
      direction = flushed(real(keep1) * load_work(first + offset) + direction);
      put(first + offset, direction);
    }
    put(value + offset, real(shrink) * w - real(rate) * direction);
    if (i == 0 && trial == 0 && taken != 0) store_bits(taken, 8, load64(taken) + 1);
  }
}
