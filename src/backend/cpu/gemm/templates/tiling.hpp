#pragma once

#include "backend/cpu/gemm/templates/vectors.hpp"

namespace devmat::cpu {
namespace {

// Computes a grid of tiles of one size, a row of them at a time, starting at (row, column) of the block.
using TileKernel = void (*)(const Block&, int64_t row, int64_t column, int64_t row_tiles, int64_t column_tiles);

// Tiles that cover some rows, with heights that differ by at most 1: a short last tile would have too few independent
// sums to keep the multipliers busy.
struct Heights {
  DEVMAT_INLINE Heights(int64_t rows, int64_t most)
      : tiles(static_cast<int64_t>(static_cast<uint64_t>(rows + most - 1) / static_cast<uint64_t>(most))),
        height(most) {
    while (tiles * (height - 1) >= rows) --height;
    tall = rows - tiles * (height - 1);
  }

  int64_t tiles;
  int64_t height;
  int64_t tall;  // how many have that height; the others are 1 lower
};

// A kernel for each height from 1 to kMostRows: Family::run<height>.
template <class Family, int kMostRows, class Sequence = std::make_integer_sequence<int, kMostRows>>
struct TileColumn;

template <class Family, int kMostRows, int... kHeight>
struct TileColumn<Family, kMostRows, std::integer_sequence<int, kHeight...>> {
  static constexpr TileKernel kKernels[] = {Family::template run<kHeight + 1>...};

  static DEVMAT_INLINE void cover(const Block& block, int64_t column, int64_t column_tiles) {
    if (block.rows <= kMostRows) return kKernels[block.rows - 1](block, 0, column, 1, column_tiles);
    cover_many_rows(block, column, column_tiles);
  }

 private:
  [[gnu::noinline]] static void cover_many_rows(const Block& block, int64_t column, int64_t column_tiles) {
    // Rows that are whole pages apart share one set of L1, and must leave a way of it for B.
    constexpr int kMostInOneSet = 7;
    const bool collide = kMostRows > kMostInOneSet + 1 && block.a.row % 4096 == 0;
    const auto [tiles, height, tall] = collide ? Heights(block.rows, kMostInOneSet) : Heights(block.rows, kMostRows);
    kKernels[height - 1](block, 0, column, tall, column_tiles);
    if (tall < tiles) kKernels[height - 2](block, tall * height, column, tiles - tall, column_tiles);
  }
};

// Calls f.operator()<width>() for a width in [1, kMost].
template <int kMost, class F>
DEVMAT_INLINE void with_width(int64_t width, const F& f) {
  if constexpr (kMost > 1) {
    if (width < kMost) return with_width<kMost - 1>(width, f);
  }
  f.template operator()<kMost>();
}

// The rows of a tile, reached from one pointer for every four, which leaves registers for even the tallest tile.
template <int kRows>
class RowPointers {
 public:
  DEVMAT_INLINE RowPointers(const char* first, int64_t stride) : stride_(stride), three_strides_(3 * stride) {
    if (kRows > 3) keep_in_register(three_strides_);
    DEVMAT_UNROLL
    for (int g = 0; g < kGroups; ++g) groups_[g] = first + 4 * g * stride;
  }

  DEVMAT_INLINE const char* operator[](int row) const {
    return groups_[row / 4] + (row % 4 == 3 ? three_strides_ : row % 4 * stride_);
  }

  DEVMAT_INLINE void advance(int64_t bytes) {
    DEVMAT_UNROLL
    for (int g = 0; g < kGroups; ++g) {
      groups_[g] += bytes;
      keep_in_register(groups_[g]);
    }
  }

  // Between unrolled steps: stops the optimiser from keeping the sum of each stride and each step's offset.
  DEVMAT_INLINE void forget_strides() {
    if (kRows > 1) keep_in_register(stride_);
    if (kRows > 3) keep_in_register(three_strides_);
  }

 private:
  static constexpr int kGroups = (kRows + 3) / 4;
  const char* groups_[kGroups];
  int64_t stride_;
  int64_t three_strides_;
};

// A tile's running sums. Two multipliers with a latency of four cycles need eight independent sums, so a small tile
// keeps several sets, which alternate along K.
template <class V, int kRows, int kColumns, int kMostSets>
struct Sums {
  static constexpr int kCount = kRows * kColumns;
  static constexpr int kSets = kCount > 4 ? 1 : kCount > 2 ? 2 : kMostSets;
  typename V::Vec sets[kSets][kCount];

  DEVMAT_INLINE Sums() {
    DEVMAT_UNROLL
    for (int i = 0; i < kSets * kCount; ++i) sets[i / kCount][i % kCount] = typename V::Vec{};
  }

  DEVMAT_INLINE typename V::Vec& at(int row, int column, int set = 0) { return sets[set][row * kColumns + column]; }

  DEVMAT_INLINE void add_product(int row, int column, int set, typename V::Vec a, typename V::Vec b) {
    if constexpr (V::kPairs || (kRows > 1 && kColumns > 1 && kCount >= 8)) {
      V::add_in_place(at(row, column, set), a, b);
    } else {
      at(row, column, set) = V::multiply_add(a, b, at(row, column, set));
    }
  }

  DEVMAT_INLINE void merge_sets() {
    DEVMAT_UNROLL
    for (int i = kCount; i < kSets * kCount; ++i) sets[0][i % kCount] += sets[i / kCount][i % kCount];
  }
};

}  // namespace
}  // namespace devmat::cpu
