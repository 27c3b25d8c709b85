#pragma once

#include "backend/cpu/quantized/templates/formats.hpp"

namespace devmat::cpu::quantized {
namespace {

// A group of activations, as a scheme's kernels read it.
template <Scheme kScheme>
struct Rounded {
  // Four int8 in each; for Winograd, two int16: the even ones of each four, and then the odd ones.
  uint32_t words[kScheme.winograd ? 16 : 8];
  uint32_t starts[2];  // what each run's integer sums start from
  float scale;
  float sum;  // of the rounded values, scaled
};

using Sixteen = Lanes<4>;

// Each 16-bit lane, added up over the four words.
DEVMAT_INLINE uint32_t add_words(Sixteen::Shorts lanes) {
  const auto halves = Vector<uint64_t, 2>(lanes);
  const auto two = Sixteen::Words(lanes + Sixteen::Shorts(__builtin_shufflevector(halves, halves, 1, 0)));
  return Sixteen::Words(Sixteen::Shorts(two) + Sixteen::Shorts(__builtin_shufflevector(two, two, 1, 0, 3, 2)))[0];
}

template <class V, Scheme kScheme>
DEVMAT_INLINE void arrange(const int8_t (&q)[kGroup], Rounded<kScheme>& group) {
  const Sixteen::Words runs[] = {load<Sixteen::Words>(reinterpret_cast<const char*>(q)),
                                 load<Sixteen::Words>(reinterpret_cast<const char*>(q) + 16)};
  const Sixteen::Shorts even[] = {Sixteen::even_bytes(runs[0]), Sixteen::even_bytes(runs[1])};
  const Sixteen::Shorts odd[] = {Sixteen::odd_bytes(runs[0]), Sixteen::odd_bytes(runs[1])};
  if constexpr (kScheme.winograd) {
    __builtin_memcpy(group.words, even, sizeof(even));
    __builtin_memcpy(group.words + 8, odd, sizeof(odd));
    const auto products = Sixteen::Ints(even[0] * odd[0] + even[1] * odd[1]);  // at most 2 · 127²
    const Sixteen::Ints sums = (products >> 16) + (Sixteen::Ints(Sixteen::Words(products) << 16) >> 16);
    group.starts[0] = -(sums[0] + sums[1] + sums[2] + sums[3]);
  } else {
    __builtin_memcpy(group.words, q, sizeof(q));
    for (int run = 0; run < kScheme.runs; ++run) {
      const uint32_t both = add_words(kScheme.runs == 2 ? even[run] + odd[run] : even[0] + odd[0] + even[1] + odd[1]);
      const int32_t low = static_cast<int16_t>(both);
      const int32_t high = static_cast<int16_t>(both >> 16);
      const auto start = [](int32_t sum) { return static_cast<uint32_t>(-kScheme.zero * sum); };
      group.starts[run] = V::kShortSums ? (start(low) & 0xFFFFU) | start(high) << 16 : start(low + high);
      if constexpr (kScheme.has_offset) group.sum = group.scale * static_cast<float>(low + high);
    }
  }
}

// The loops are left to the compiler's vectoriser.
template <class V, Scheme kScheme>
bool round_groups(const float* values, int64_t groups, char* to, int64_t stride) {
  constexpr int32_t kInfinity = 0x7F800000;
  constexpr float kRounder = 0x1.8p23F;  // a sum with it has the nearest integer in its low bits
  bool finite = true;
  for (; groups > 0; --groups, values += kGroup, to += stride) {
    int32_t bits = 0;
    _Pragma("GCC unroll 1") for (int i = 0; i < kGroup; ++i) {
      const int32_t magnitude = bit_cast<int32_t>(values[i]) & INT32_MAX;
      bits = magnitude > bits ? magnitude : bits;
    }
    finite &= bits < kInfinity;
    const auto largest = bit_cast<float>(bits);
    const float lift = largest < 0x1p-100F ? 0x1p64F : 1;  // so that the inverse is finite
    const float inverse = bits != 0 ? 127 / (largest * lift) : 0;
    int8_t q[kGroup];
    _Pragma("GCC unroll 1") for (int i = 0; i < kGroup; ++i) {
      q[i] = static_cast<int8_t>(bit_cast<int32_t>(values[i] * lift * inverse + kRounder));
    }
    auto& group = *reinterpret_cast<Rounded<kScheme>*>(to);
    group.scale = largest / 127;
    arrange<V>(q, group);
  }
  return finite;
}

}  // namespace
}  // namespace devmat::cpu::quantized
