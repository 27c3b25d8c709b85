#pragma once

#include "core/commands/packed.hpp"

// The CPU's layout of a quantised weight. Each 16 rows make a panel, which takes the bytes that they did. In it, the 16
// blocks that cover the same columns are interleaved: first each float16 field of all 16, then each 4 bytes of the
// rest. So a vector's lanes belong to different outputs, and each lane has four weights that are neighbours along K.
//
// The fifth bits of q5_0 and q5_1 are moved too: that of weight 4s + i is bit s of byte i. And q6_k has its
// fields in the order of their use.
namespace devmat::cpu::quantized {

inline constexpr int kPanelRows = 16;

// Where a block has its float16 fields.
DEVMAT_HOST_DEVICE constexpr int half_count(WeightFormat format) {
  return format == WeightFormat::kQ5_1 || format == WeightFormat::kQ4_K || format == WeightFormat::kQ5_K ? 2 : 1;
}

// Where a block's word number `index` goes. q6_k: the scales, then for each half the top bits and the nibbles.
DEVMAT_HOST_DEVICE constexpr int64_t word_position(WeightFormat format, int64_t index) {
  if (format != WeightFormat::kQ6_K) return index;
  return index < 16   ? index + 12
         : index < 32 ? index + 20
         : index < 40 ? index - 28
         : index < 48 ? index - 12
                      : index - 48;
}

inline int64_t panel_count(const PackedMatrix& weight) { return (weight.rows + kPanelRows - 1) / kPanelRows; }
inline int64_t panel_bytes(const PackedMatrix& weight) { return kPanelRows * weight.row_bytes(); }

// Turns rows into panels where they lie. The last panel is filled up with zeros.
void interleave(const PackedMatrix& weight, int32_t threads);

// Blocks [first, first + count) of a row, as a file has them.
void read_blocks(const PackedMatrix& weight, int64_t row, int64_t first, int64_t count, uint8_t* to);

}  // namespace devmat::cpu::quantized
