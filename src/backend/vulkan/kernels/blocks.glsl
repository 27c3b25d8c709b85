// The block formats of core/math/blocks.hpp, four weights at a time.

const int kBlockFormatBase = 100;  // a WeightFormat is this plus GGUF's number

int block_bytes(int format) {
  switch (format) {
    case FORMAT_Q4_0: return 18;
    case FORMAT_Q5_0: return 22;
    case FORMAT_Q5_1: return 24;
    case FORMAT_Q8_0: return 34;
    case FORMAT_Q4_K: return 144;
    case FORMAT_Q5_K: return 176;
  }
  return 210;
}

float half_at(int64_t at) { return from_float16(load16(at)); }

// The masked bits of four bytes. A block is aligned to 2 bytes only.
ivec4 fields_at(int64_t at, int shift, int mask) {
  return ivec4(load16(at) | load16(at + 2) << 16) >> (ivec4(0, 8, 16, 24) + shift) & mask;
}

// A K block's 6-bit scale (which = 0) or minimum (1).
float six_bits(int64_t scales, int part, int which) {
  const uint own = load8(scales + 4 * which + part % 4);
  return float(part < 4 ? own & 63 : load8(scales + 4 + part) >> 4 * which & 15 | own >> 2 & 48);
}

// Weights 4·quad to 4·quad + 3 of a sequence of blocks. `format` is GGUF's number.
vec4 weights_at(int format, int64_t data, int64_t quad) {
  const int shift = format >= FORMAT_Q4_K ? 6 : 3;
  const int64_t block = data + (quad >> shift) * block_bytes(format);
  const int i = 4 * (int(quad) & (1 << shift) - 1);
  precise vec4 weights;
  if (format == FORMAT_Q8_0) {
    weights = half_at(block) * vec4((fields_at(block + 2 + i, 0, 255) ^ 128) - 128);
  } else if (shift == 3) {
    const int64_t nibbles = block + block_bytes(format) - 16;
    ivec4 q = fields_at(nibbles + i % 16, i / 16 * 4, 15);
    if (format != FORMAT_Q4_0) q |= (ivec4(load8(nibbles - 4 + i / 8)) >> (ivec4(0, 1, 2, 3) + i % 8) & 1) << 4;
    weights = half_at(block) * vec4(q - (format == FORMAT_Q4_0 ? 8 : format == FORMAT_Q5_0 ? 16 : 0));
    if (format == FORMAT_Q5_1) weights += half_at(block + 2);
  } else if (format == FORMAT_Q6_K) {
    const int quarter = i / 32 % 4;
    const ivec4 q = fields_at(block + i / 128 * 64 + quarter % 2 * 32 + i % 32, quarter / 2 * 4, 15) |
                    fields_at(block + 128 + i / 128 * 32 + i % 32, 2 * quarter, 3) << 4;
    weights = half_at(block + 208) * float(int(load8(block + 192 + i / 16) ^ 128) - 128) * vec4(q - 32);
  } else {
    const int part = i / 32;
    ivec4 q = fields_at(block + block_bytes(format) - 128 + part / 2 * 32 + i % 32, part % 2 * 4, 15);
    if (format == FORMAT_Q5_K) q |= fields_at(block + 16 + i % 32, part, 1) << 4;
    weights = half_at(block) * six_bits(block + 4, part, 0) * vec4(q) - half_at(block + 2) * six_bits(block + 4, part, 1);
  }
  return weights;
}
