#pragma once

#include "backend/cpu/gemm/templates/outer.hpp"

namespace devmat::cpu {
namespace {

// With few rows, a pass to pack B would take much of the time, and leave the multipliers idle. Here the first tile of
// each column of tiles packs its panel as it goes, and the last ones prefetch the panel to come.
template <class V>
class Millikernel {
  static constexpr int kWidth = V::kTuning.nr_vectors;
  static constexpr int kMostRows = V::kTuning.mr[kWidth - 1];
  static constexpr int64_t kColumns = kWidth * V::kLanes;
  static constexpr int64_t kRowBytes = kWidth * V::kBytes;
  // Prefetching a panel takes this many passes down its rows.
  static constexpr int64_t kPasses = (kRowBytes + kPrefetchedBytes<V> - 1) / kPrefetchedBytes<V>;

 public:
  static void run(const SkinnyBlock& block) {
    const bool copies = block.panel != nullptr && block.rows > kMostRows;
    const int64_t first_row = copies ? kMostRows : 0;
    const Heights heights(block.rows - first_row, kMostRows);
    const bool constant_steps = (copies || block.panels) && block.a.column == sizeof(typename V::T);
    const TileKernel* const plain = constant_steps ? kKernels<TileKind::kPanels> : kKernels<TileKind::kWhole>;
    SkinnyBlock tile_args = block;
    if (copies) tile_args.b = {block.panel, kRowBytes, 0};

    const bool by_panel = block.prefetch != Prefetch::kNextBlock;
    const int most_halvings = block.prefetch != Prefetch::kNextPanelSlowly ? 0 : constant_steps ? 2 : 1;
    Cursor cursor = {block.next, 0};
    int64_t j = 0;
    for (; j + kColumns <= block.columns; j += kColumns) {
      if (copies) OuterTiles<V, kWidth, TileKind::kCopying>::template run<kMostRows>(block, 0, j, 1, 1);
      // An edge prefetches nothing, so the panel before it does so for both.
      const int64_t after = block.columns - j - kColumns;
      const int64_t passes = after > 0 && after < kColumns ? 2 * kPasses : kPasses;
      // One, two or four tiles share a pass.
      int halvings = most_halvings;
      while (halvings > 0 && passes << halvings > heights.tiles) --halvings;
      const int64_t prefetchers = least(passes << halvings, heights.tiles);
      int64_t row = first_row;
      for (int64_t tile = 0; tile < heights.tiles; ++tile) {
        const int64_t height = tile < heights.tall ? heights.height : heights.height - 1;
        const int64_t share = tile - (heights.tiles - prefetchers);
        if (share >= 0) {
          by_panel ? aim_at_panel(block, j + kColumns, share, halvings, tile_args)
                   : aim_along_rows(block, cursor, tile_args);
        }
        (share >= 0 ? kPrefetching[halvings] : plain)[height - 1](tile_args, row, j, 1, 1);
        row += height;
      }
    }
    if (j < block.columns) cover_edge<V, kWidth>(block, j);
  }

 private:
  // How far the next block has been prefetched.
  struct Cursor {
    const char* row;
    int64_t offset;
  };

  static DEVMAT_INLINE void aim_at_panel(const SkinnyBlock& block, int64_t column, int64_t share, int halvings,
                                         SkinnyBlock& tile_args) {
    const int64_t pass = share >> halvings;
    const int64_t row = (share - (pass << halvings)) * (block.depth >> halvings);
    const bool own = column < block.columns && pass < kPasses;
    tile_args.next_row = own ? block.b.row : block.next_row;
    // The last byte of each line, since this panel has the first if B is not aligned.
    tile_args.next = (own ? block.b.at(0, column) : block.next) + row * tile_args.next_row +
                     pass % kPasses * kPrefetchedBytes<V> + least(kRowBytes, kCacheLine) - 1;
  }

  static DEVMAT_INLINE void aim_along_rows(const SkinnyBlock& block, Cursor& cursor, SkinnyBlock& tile_args) {
    tile_args.next = cursor.row + cursor.offset;
    tile_args.next_row = kPrefetchedBytes<V>;
    const int64_t width = block.columns * int64_t{sizeof(typename V::T)};
    for (cursor.offset += block.depth * kPrefetchedBytes<V>; cursor.offset >= width; cursor.offset -= width) {
      cursor.row += block.next_row;
    }
  }

  template <TileKind kKind, int kPeriod = 0>
  static constexpr const TileKernel* kKernels = OuterColumn<V, kWidth, kKind, kPeriod>::kKernels;
  // By how often a pass is halved.
  static constexpr const TileKernel* kPrefetching[] = {kKernels<TileKind::kWhole, 1>, kKernels<TileKind::kWhole, 2>,
                                                       kKernels<TileKind::kPanels, 4>};
};

}  // namespace
}  // namespace devmat::cpu
