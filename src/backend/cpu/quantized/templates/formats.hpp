#pragma once

#include "backend/cpu/gemm/templates/vectors.hpp"
#include "backend/cpu/quantized/kernels.hpp"
#include "core/math/blocks.hpp"

#ifndef DEVMAT_LAMBDA  // as DEVMAT_INLINE
#define DEVMAT_LAMBDA __attribute__((always_inline))
#endif

// Everything in this folder is compiled once for each instruction set, and so has internal linkage. A set V has:
//
//   dot(sums, w, a)         adds the products of unsigned bytes below 64 and signed bytes, four to each 32-bit lane
//   widen(sums)             gives those lanes as int32. With kShortSums, each is two int16 until then, which may wrap
//   dot_signed(sums, w, a)  the same into int32, for w = prepare_signed(int8 weights), which adds kSignedZero to each
namespace devmat::cpu::quantized {
namespace {

template <int kLaneCount>
struct Lanes {
  static constexpr int kLanes = kLaneCount;
  static constexpr int kVectors = kPanelRows / kLanes;  // across a panel
  using Floats = Vector<float, kLanes>;
  using Words = Vector<uint32_t, kLanes>;
  using Ints = Vector<int32_t, kLanes>;
  using Shorts = Vector<int16_t, 2 * kLanes>;
  using UShorts = Vector<uint16_t, 2 * kLanes>;
  using Halves = Vector<uint16_t, kLanes>;

  static constexpr bool kShortSums = false;
  static constexpr bool kWinograd = false;
  static constexpr bool kUnrollsParts = true;  // of a K block, which makes its shifts constants
  static constexpr int kSignedZero = 0;

  static DEVMAT_INLINE Words widen(Words sums) { return sums; }
  static DEVMAT_INLINE Words prepare_signed(Words weights) { return weights; }
  static DEVMAT_INLINE Floats multiply_add(Floats a, Floats b, Floats c) { return a * b + c; }
  static DEVMAT_INLINE Floats from_bfloat16(Halves bits) { return Floats(__builtin_convertvector(bits, Words) << 16); }
  static DEVMAT_INLINE Floats to_floats(Words ints) { return __builtin_convertvector(Ints(ints), Floats); }

  // The signed bytes of each 16-bit lane.
  static DEVMAT_INLINE Shorts even_bytes(Words bytes) { return Shorts(UShorts(bytes) << 8) >> 8; }
  static DEVMAT_INLINE Shorts odd_bytes(Words bytes) { return Shorts(bytes) >> 8; }
};

// How a group's sum is formed: scale * Σ (q − zero)·a for each of its runs, + offset * Σ a.
struct Scheme {
  bool is_signed = false;  // q is int8
  bool winograd = false;   // see tiles.hpp
  int zero = 0;
  bool has_offset = false;
  int runs = 1;
};

// Where sums are int16, a zero in the middle of q's range keeps them in theirs: 16 · 16 · 127 < 2¹⁵, as is 8 · 32 ·
// 127.
template <class V>
constexpr Scheme scheme_of(WeightFormat format, bool tiled) {
  switch (format) {
    case WeightFormat::kQ8_0: return {.is_signed = true, .winograd = tiled && V::kWinograd, .zero = V::kSignedZero};
    case WeightFormat::kQ4_0: return {.zero = 8};
    case WeightFormat::kQ5_0: return {.zero = 16};
    case WeightFormat::kQ4_K: return {.has_offset = true};
    case WeightFormat::kQ6_K: return {.zero = 32, .runs = 2};
    default: return {.zero = V::kShortSums ? 16 : 0, .has_offset = true};
  }
}

// One group of a panel's block, as it is stored. `part` counts the block's groups, and `step` fours of weights in the
// group; `v` is a vector across the panel.
template <class V, WeightFormat kFormat>
struct StoredGroup {
  using enum WeightFormat;
  using Words = typename V::Words;
  using Floats = typename V::Floats;

  static constexpr int kParts = block_weights(kFormat) / kGroup;
  static constexpr int64_t kBlockBytes = int64_t{block_bytes(kFormat)} * kPanelRows;

  const char* block;
  int part;

  DEVMAT_INLINE Words weights(int step, int v) const {
    if constexpr (kFormat == kQ8_0) {
      return V::prepare_signed(word(step, v));
    } else if constexpr (kFormat == kQ4_0) {
      return field(step % 4, v, step / 4 * 4, 0, 15);
    } else if constexpr (kParts == 1) {
      return field(1 + step % 4, v, step / 4 * 4, 0, 15) | field(0, v, step, 4, 1);
    } else if constexpr (kFormat == kQ4_K) {
      return field(3 + part / 2 * 8 + step, v, part % 2 * 4, 0, 15);
    } else if constexpr (kFormat == kQ5_K) {
      return field(11 + part / 2 * 8 + step, v, part % 2 * 4, 0, 15) | field(3 + step, v, part, 4, 1);
    } else {
      return field(part / 4 * 16 + part % 2 * 8 + step, v, part / 2 % 2 * 4, 0, 15) |
             field(32 + part / 4 * 8 + step, v, part % 4 * 2, 4, 3);
    }
  }

  DEVMAT_INLINE Floats scale(int run, int v) const {
    if constexpr (kParts == 1) {
      return half(0, v);
    } else if constexpr (kFormat == kQ6_K) {
      const int index = 2 * part + run;
      return half(0, v) * V::to_floats(Words(typename V::Ints(word(48 + index / 4, v) << (24 - index % 4 * 8)) >> 24));
    } else {
      return half(0, v) * six_bits(0, v);
    }
  }

  DEVMAT_INLINE Floats offset(int v) const {
    constexpr auto kZero = static_cast<float>(scheme_of<V>(kFormat, false).zero);
    Floats stored = half(1, v);
    if constexpr (kParts > 1) stored = -stored * six_bits(1, v);
    return kZero != 0 ? scale(0, v) * kZero + stored : stored;
  }

 private:
  DEVMAT_INLINE Floats half(int index, int v) const {
    return V::from_float16(load<typename V::Halves>(block + int64_t{2} * (index * kPanelRows + v * V::kLanes)));
  }
  DEVMAT_INLINE Words word(int index, int v) const {
    return load<Words>(block + (int64_t{2} * half_count(kFormat) + 4 * word_position(kFormat, index)) * kPanelRows +
                       v * sizeof(Words));
  }
  // Moves the bits of `mask` in each byte from one place to another, and clears the rest.
  DEVMAT_INLINE Words field(int index, int v, int from, int to, uint32_t mask) const {
    const Words all = word(index, v);
    return (from >= to ? all >> (from - to) : all << (to - from)) & (mask << to) * blocks::kEachByte;
  }
  DEVMAT_INLINE Floats six_bits(int which, int v) const {
    return V::to_floats(blocks::six_bits(word(which, v), word(2, v), part, which));
  }
};

}  // namespace
}  // namespace devmat::cpu::quantized
