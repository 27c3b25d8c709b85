#pragma once

#include <math.h>

#include "core/math/weight_format.hpp"

// GGUF's blocks, field by field. d and m are float16, and everything is little-endian. A block is aligned to 2 bytes.
//
//   q8_0  d, int8[32]                                    d·q
//   q4_0  d, nibbles[16]                                 d·(q − 8)
//   q5_0  d, fifth bits[4], nibbles[16]                  d·(q − 16)
//   q5_1  d, m, fifth bits[4], nibbles[16]               d·q + m
//   q4_k  d, m, scales[12], nibbles[128]                 d·scale·q − m·minimum, with a 6-bit pair for each 32
//   q5_k  d, m, scales[12], fifth bits[32], nibbles[128] the same
//   q6_k  nibbles[128], top bits[64], int8[16], d        d·scale·(q − 32), with a scale for each 16
namespace devmat {

// In every format, this many neighbours share a scale.
inline constexpr int kRunWeights = 16;

namespace blocks {

inline constexpr uint32_t kEachByte = 0x01010101U;

DEVMAT_HOST_DEVICE uint16_t bits_at(const uint8_t* at) {
#ifdef __CUDA_ARCH__
  return *reinterpret_cast<const uint16_t*>(at);  // memcpy would load single bytes
#else
  uint16_t bits = 0;
  memcpy(&bits, at, sizeof(bits));
  return bits;
#endif
}
DEVMAT_HOST_DEVICE uint32_t word_at(const uint8_t* at) { return bits_at(at) | uint32_t{bits_at(at + 2)} << 16; }
DEVMAT_HOST_DEVICE float half_at(const uint8_t* at) { return static_cast<float>(bit_cast<Float16>(bits_at(at))); }

// The 6-bit scale (which = 0) or minimum (1) of a K block's part, from the three words of its scales. Word is
// uint32_t, or a vector of them.
template <class Word>
DEVMAT_HOST_DEVICE Word six_bits(Word own, Word shared, int part, int which) {
  const int shift = part % 4 * 8;
  if (part < 4) return own >> shift & 63U;
  return (shared >> (shift + 4 * which) & 15U) | (own >> (shift + 2) & 48U);
}

// Weight i of a run is scale * (byte i of q − zero) + offset. The product is exact, so fusing changes nothing.
struct Run {
  float scale;
  float offset = -0.0F;  // which keeps the sign of a zero
  int32_t zero = 0;
  uint32_t q[kRunWeights / 4];
};

template <WeightFormat kFormat>
DEVMAT_HOST_DEVICE Run read_run(const uint8_t* block, int index) {
  using enum WeightFormat;
  Run run{};
  const auto field = [](const uint8_t* at, int shift, uint32_t mask) {
    return word_at(at) >> shift & mask * kEachByte;
  };
  if constexpr (kFormat == kQ8_0) {
    run.scale = half_at(block);
    run.zero = 128;
    for (int i = 0; i < 4; ++i) run.q[i] = word_at(block + 2 + 16 * index + 4 * i) ^ 128U * kEachByte;
  } else if constexpr (block_weights(kFormat) == 32) {
    const uint8_t* nibbles = block + block_bytes(kFormat) - 16;
    run.scale = half_at(block);
    run.zero = kFormat == kQ4_0 ? 8 : kFormat == kQ5_0 ? 16 : 0;
    if constexpr (kFormat == kQ5_1) run.offset = half_at(block + 2);
    for (int i = 0; i < 4; ++i) {
      run.q[i] = field(nibbles + 4 * i, 4 * index, 15);
      if constexpr (kFormat != kQ4_0) {
        const uint32_t four = bits_at(nibbles - 4 + 2 * index) >> 4 * i & 15U;
        run.q[i] |= (four * 0x00204081U & kEachByte) << 4;  // one bit to each byte
      }
    }
  } else if constexpr (kFormat == kQ6_K) {
    const int half = index / 8;
    const int quarter = index / 2 % 4;
    const int first = index % 2 * 16;
    run.scale = half_at(block + 208) * static_cast<float>(static_cast<int8_t>(block[192 + index]));
    run.zero = 32;
    for (int i = 0; i < 4; ++i) {
      run.q[i] = field(block + 64 * half + 32 * (quarter % 2) + first + 4 * i, quarter / 2 * 4, 15) |
                 field(block + 128 + 32 * half + first + 4 * i, 2 * quarter, 3) << 4;
    }
  } else {
    const int part = index / 2;
    const int first = index % 2 * 16;
    const uint32_t shared = word_at(block + 12);
    run.scale = half_at(block) * static_cast<float>(six_bits(word_at(block + 4), shared, part, 0));
    run.offset = -(half_at(block + 2) * static_cast<float>(six_bits(word_at(block + 8), shared, part, 1)));
    for (int i = 0; i < 4; ++i) {
      run.q[i] = field(block + block_bytes(kFormat) - 128 + part / 2 * 32 + first + 4 * i, part % 2 * 4, 15);
      if constexpr (kFormat == kQ5_K) run.q[i] |= field(block + 16 + first + 4 * i, part, 1) << 4;
    }
  }
  return run;
}

}  // namespace blocks

// Run number `index` of a sequence of blocks.
template <WeightFormat kFormat>
DEVMAT_HOST_DEVICE void dequantize_run(const uint8_t* data, int64_t index, float* values) {
  constexpr uint64_t kRuns = block_weights(kFormat) / kRunWeights;
  const auto at = static_cast<uint64_t>(index);
  const blocks::Run run = blocks::read_run<kFormat>(data + at / kRuns * block_bytes(kFormat), at % kRuns);
  uint8_t q[kRunWeights];
  memcpy(q, run.q, sizeof(q));
  for (int i = 0; i < kRunWeights; ++i) values[i] = run.scale * static_cast<float>(q[i] - run.zero) + run.offset;
}

DEVMAT_HOST_DEVICE constexpr bool can_quantize_to(WeightFormat format) {
  return format == WeightFormat::kQ8_0 || format == WeightFormat::kQ4_0;
}

// Writes the block of 32 values that ggml would. False if one is not finite, or too large for a float16 scale.
DEVMAT_HOST_DEVICE bool quantize_block(WeightFormat format, const float* values, uint8_t* block) {
  float largest = values[0];
  bool finite = true;
  for (int i = 0; i < 32; ++i) {
    if (fabsf(values[i]) > fabsf(largest)) largest = values[i];
    finite = finite && fabsf(values[i]) < INFINITY;
  }
  const float d = format == WeightFormat::kQ8_0 ? fabsf(largest) / 127 : largest / -8;
  const uint16_t bits = Float16(d).bits;
  if (!finite || (bits & 0x7C00U) == 0x7C00U) return false;
  memcpy(block, &bits, sizeof(bits));
  const double inverse = fabsf(d) > 0x1p-127F ? 1 / d : 0;
  // Through double, so that no compiler fuses the product with a sum.
  const auto scaled = [&](int i) { return static_cast<float>(values[i] * inverse); };
  if (format == WeightFormat::kQ8_0) {
    for (int i = 0; i < 32; ++i) {
      const double x = scaled(i);
      block[2 + i] = static_cast<uint8_t>(static_cast<int32_t>(x + copysign(0.5, x)));
    }
  } else {
    const auto nibble = [&](int i) {
      const auto q = static_cast<int32_t>(static_cast<float>(scaled(i) + 8.5));
      return q < 15 ? q : 15;
    };
    for (int i = 0; i < 16; ++i) block[2 + i] = static_cast<uint8_t>(nibble(i) | nibble(i + 16) << 4);
  }
  return true;
}

}  // namespace devmat
