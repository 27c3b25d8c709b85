#include "backend/cpu/quantized/panels.hpp"

#include <algorithm>

#include "backend/cpu/gemm/scratch.hpp"
#include "backend/cpu/thread_pool.hpp"

namespace devmat::cpu::quantized {
namespace {

constexpr int64_t kLeastBytesPerThread = 64 << 10;

// Swaps bits a and b of every bit's position, for a < b. `mask` has the positions with bit a set and bit b clear.
constexpr uint32_t swap_position_bits(uint32_t word, int a, int b, uint32_t mask) {
  const int distance = (1 << b) - (1 << a);
  const uint32_t differing = (word >> distance ^ word) & mask;
  return word ^ differing ^ differing << distance;
}

// From position 4s + i to 8i + s, which rotates a position's five bits; or back.
template <bool kForwards>
constexpr uint32_t move_fifth_bits(uint32_t word) {
  constexpr uint32_t kPositionsWithBit[] = {0xAAAAAAAAU, 0xCCCCCCCCU, 0xF0F0F0F0U, 0xFF00FF00U, 0xFFFF0000U};
  constexpr int kSwaps[][2] = {{0, 2}, {1, 3}, {2, 4}, {3, 4}};
  for (int i = 0; i < 4; ++i) {
    const auto [a, b] = kSwaps[kForwards ? i : 3 - i];
    word = swap_position_bits(word, a, b, kPositionsWithBit[a] & ~kPositionsWithBit[b]);
  }
  return word;
}
static_assert(move_fifth_bits<true>(1U << 1) == 1U << 8 && move_fifth_bits<true>(1U << 22) == 1U << 21);

// Copies one block to its lane of a panel's 16, or back.
template <WeightFormat kFormat, bool kToPanel>
void move_block(const uint8_t* from, uint8_t* to, int64_t lane) {
  constexpr int64_t kHalves = half_count(kFormat);
  constexpr int64_t kWords = (block_bytes(kFormat) - 2 * kHalves) / 4;
  constexpr bool kHalfIsLast = kFormat == WeightFormat::kQ6_K;
  const auto move = [&](int64_t in_block, int64_t in_panel, size_t bytes) {
    memcpy(to + (kToPanel ? in_panel : in_block), from + (kToPanel ? in_block : in_panel), bytes);
    return to + (kToPanel ? in_panel : in_block);
  };
  for (int64_t i = 0; i < kHalves; ++i) move(kHalfIsLast ? 4 * kWords : 2 * i, 2 * (i * kPanelRows + lane), 2);
  for (int64_t i = 0; i < kWords; ++i) {
    uint8_t* const moved = move((kHalfIsLast ? 0 : 2 * kHalves) + 4 * i,
                                (2 * kHalves + 4 * word_position(kFormat, i)) * kPanelRows + 4 * lane, 4);
    if ((kFormat == WeightFormat::kQ5_0 || kFormat == WeightFormat::kQ5_1) && i == 0) {
      uint32_t bits = 0;
      memcpy(&bits, moved, sizeof(bits));
      bits = move_fifth_bits<kToPanel>(bits);
      memcpy(moved, &bits, sizeof(bits));
    }
  }
}

}  // namespace

void interleave(const PackedMatrix& weight, int32_t threads) {
  const int64_t row_bytes = weight.row_bytes();
  const int64_t bytes = panel_bytes(weight);
  const int64_t panels = panel_count(weight);
  const auto lanes = static_cast<int32_t>(
      std::clamp<int64_t>(panels * bytes / kLeastBytesPerThread, 1, std::min<int64_t>(threads, panels)));
  const Scratch scratch(lanes * bytes);
  parallel_for(panels, lanes, [&](int64_t index, int32_t lane) {
    uint8_t* const panel = static_cast<uint8_t*>(weight.data) + index * bytes;
    auto* const rows = reinterpret_cast<uint8_t*>(scratch.data()) + lane * bytes;
    const int64_t filled = std::min<int64_t>(kPanelRows, weight.rows - index * kPanelRows) * row_bytes;
    memcpy(rows, panel, filled);
    memset(rows + filled, 0, bytes - filled);
    visit_block_format(weight.format, [&](auto format) {
      for (int64_t at = 0; at < row_bytes; at += block_bytes(format)) {
        for (int64_t row = 0; row < kPanelRows; ++row) {
          move_block<decltype(format)::value, true>(rows + row * row_bytes + at, panel + at * kPanelRows, row);
        }
      }
    });
  });
}

void read_blocks(const PackedMatrix& weight, int64_t row, int64_t first, int64_t count, uint8_t* to) {
  const uint8_t* const panel = static_cast<const uint8_t*>(weight.data) + row / kPanelRows * panel_bytes(weight);
  visit_block_format(weight.format, [&](auto format) {
    constexpr int64_t kBytes = block_bytes(decltype(format)::value);
    for (int64_t i = 0; i < count; ++i) {
      move_block<decltype(format)::value, false>(panel + (first + i) * kBytes * kPanelRows, to + i * kBytes,
                                                 row % kPanelRows);
    }
  });
}

}  // namespace devmat::cpu::quantized
