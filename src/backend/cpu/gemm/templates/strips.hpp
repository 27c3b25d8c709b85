#pragma once

#include "backend/cpu/gemm/templates/outer.hpp"

namespace devmat::cpu {
namespace {

// With few rows, a pass to pack B would take much of the time, and leave the multipliers idle. Here the first tile of
// each column of tiles packs its panel as it goes, and the last ones fetch the panel to come.
template <class V>
class StripWalker {
  static constexpr int kWidth = V::kMainWidth;
  static constexpr int kMostRows = V::kOuterRows[kWidth - 1];
  static constexpr int64_t kColumns = kWidth * V::kLanes;
  static constexpr int64_t kRowBytes = kWidth * V::kBytes;
  // Fetching a panel takes this many passes down its rows.
  static constexpr int64_t kPasses = (kRowBytes + kFetchedBytes<V> - 1) / kFetchedBytes<V>;

 public:
  static void run(const Strips& block) {
    const bool copies = block.panel != nullptr && block.rows > kMostRows;
    const int64_t first_row = copies ? kMostRows : 0;
    const Heights heights(block.rows - first_row, kMostRows);
    const bool constant_steps = (copies || block.panels) && block.a.column == sizeof(typename V::T);
    const TileKernel* const plain = constant_steps ? kKernels<TileKind::kPanels> : kKernels<TileKind::kWhole>;
    Strips strip = block;
    if (copies) strip.b = {block.panel, kRowBytes, 0};

    const bool by_panel = block.fetch != Fetch::kNextBlock;
    const int most_halvings = block.fetch != Fetch::kFarPanel ? 0 : constant_steps ? 2 : 1;
    Cursor cursor = {block.next, 0};
    int64_t j = 0;
    for (; j + kColumns <= block.columns; j += kColumns) {
      if (copies) OuterTiles<V, kWidth, TileKind::kCopying>::template run<kMostRows>(block, 0, j, 1, 1);
      // An edge fetches nothing, so the panel before it looks out for both.
      const int64_t after = block.columns - j - kColumns;
      const int64_t passes = after > 0 && after < kColumns ? 2 * kPasses : kPasses;
      // One, two or four tiles share a pass.
      int halvings = most_halvings;
      while (halvings > 0 && passes << halvings > heights.tiles) --halvings;
      const int64_t fetchers = least(passes << halvings, heights.tiles);
      int64_t row = first_row;
      for (int64_t tile = 0; tile < heights.tiles; ++tile) {
        const int64_t height = tile < heights.tall ? heights.height : heights.height - 1;
        const int64_t turn = tile - (heights.tiles - fetchers);
        if (turn >= 0) {
          by_panel ? aim_at_panel(block, j + kColumns, turn, halvings, strip) : aim_along_rows(block, cursor, strip);
        }
        (turn >= 0 ? kFetching[halvings] : plain)[height - 1](strip, row, j, 1, 1);
        row += height;
      }
    }
    if (j < block.columns) cover_edge<V, kWidth>(block, j);
  }

 private:
  // How far the next block has been fetched.
  struct Cursor {
    const char* row;
    int64_t offset;
  };

  static DEVMAT_INLINE void aim_at_panel(const Strips& block, int64_t column, int64_t turn, int halvings,
                                         Strips& strip) {
    const int64_t pass = turn >> halvings;
    const int64_t row = (turn - (pass << halvings)) * (block.depth >> halvings);
    const bool own = column < block.columns && pass < kPasses;
    strip.next_row = own ? block.b.row : block.next_row;
    // The last byte of each line, since this panel has the first if B is not aligned.
    strip.next = (own ? block.b.at(0, column) : block.next) + row * strip.next_row + pass % kPasses * kFetchedBytes<V> +
                 least(kRowBytes, kCacheLine) - 1;
  }

  static DEVMAT_INLINE void aim_along_rows(const Strips& block, Cursor& cursor, Strips& strip) {
    strip.next = cursor.row + cursor.offset;
    strip.next_row = kFetchedBytes<V>;
    const int64_t width = block.columns * int64_t{sizeof(typename V::T)};
    for (cursor.offset += block.depth * kFetchedBytes<V>; cursor.offset >= width; cursor.offset -= width) {
      cursor.row += block.next_row;
    }
  }

  template <TileKind kKind, int kPeriod = 0>
  static constexpr const TileKernel* kKernels = OuterColumn<V, kWidth, kKind, kPeriod>::kKernels;
  // By how often a pass is halved.
  static constexpr const TileKernel* kFetching[] = {kKernels<TileKind::kWhole, 1>, kKernels<TileKind::kWhole, 2>,
                                                    kKernels<TileKind::kPanels, 4>};
};

}  // namespace
}  // namespace devmat::cpu
