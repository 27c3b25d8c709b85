#version 460
// Variants: float32
#include "common.glsl"
#include "blocks.glsl"
#include "math.glsl"

// core/math/blocks.hpp's quantize_block().
CONSTANT(0, kFormat);
ARGUMENTS { int64_t to, from, blocks, columns, fault, fault_kind; };

uint code_of(int64_t at, float inverse) {
  precise float x = load_work(at) * inverse;
  precise float raised = x + 8.5;
  if (kFormat - kBlockFormatBase == FORMAT_Q4_0) return min(int(raised), 15);
  return int(x) + (abs(x - trunc(x)) >= 0.5 ? int(sign(x)) : 0);
}

void main() {
  const int format = kFormat - kBlockFormatBase;
  FOR_EACH(index, blocks) {
    const int64_t values = from + 128 * index;
    const int64_t block = to + index * block_bytes(format);
    float largest = load_work(values);
    for (int i = 1; i < 32; ++i) {
      const float x = load_work(values + 4 * i);
      if (magnitude_of(x) > magnitude_of(largest)) largest = x;
    }
    precise float d = format == FORMAT_Q8_0 ? divide(abs(largest), 127.0) : largest * -0.125;
    const uint bits = to_half(d, DTYPE_FLOAT16);
    if (!is_finite(largest) || (bits & 0x7C00u) == 0x7C00u) {
      const int64_t row = quotient(32 * index, columns);
      note_fault(fault, int(fault_kind), row, 32 * index - row * columns);
      continue;
    }
    store_bits(block, 2, bits);
    const float inverse = abs(d) >= power_of_two(-126) ? divide(1.0, d) : 0.0;
    for (int i = 0; i < block_bytes(format) - 2; ++i) {
      uint code = code_of(values + 4 * i, inverse);
      if (format == FORMAT_Q4_0) code |= code_of(values + 4 * i + 64, inverse) << 4;
      store_bits(block + 2 + i, 1, code);
    }
  }
}
