#pragma once

#include "backend/cpu/gemm/templates/tiling.hpp"

namespace devmat::cpu {
namespace {

// A tile of C, kRows by kColumns, each element of which is summed along K in a vector of its own. No lane is wasted
// however narrow C is, at the price of adding the lanes up at the end.
template <class V, int kRows, int kColumns>
class DotTile {
  using T = typename V::T;
  using Vec = typename V::Vec;
  using Piece = typename V::Piece;
  using TileSums = Sums<V, kRows, kColumns, 4>;
  static constexpr int kCount = kRows * kColumns;
  static constexpr int kGroup = kLanesOf<Piece>;

 public:
  DEVMAT_INLINE DotTile(const Block& block, int64_t row, int64_t column)
      : a_(block.a.data + row * block.a.row, block.a.row), b_(block.b.data + column * block.b.column, block.b.column) {}

  // Prefetches the rows of A that lie `ahead` bytes on, unless that is 0.
  DEVMAT_INLINE void multiply(int64_t depth, int64_t ahead) {
    constexpr int kLine = kCacheLine / V::kBytes > TileSums::kSets ? kCacheLine / V::kBytes : TileSums::kSets;
    auto left = static_cast<int64_t>(static_cast<uint64_t>(depth) / V::kLanes);
    if (ahead != 0) {
      RowPointers<kRows> next = a_;
      next.advance(ahead);
      for (; left >= kLine; left -= kLine, next.advance(kLine * V::kBytes)) {
        DEVMAT_UNROLL
        for (int i = 0; i < kRows; ++i) __builtin_prefetch(next[i], 0, 2);
        steps<kLine>();
      }
    }
    if constexpr (TileSums::kSets > 1) {
      for (; left >= TileSums::kSets; left -= TileSums::kSets) steps<TileSums::kSets>();
    }
    for (; left > 0; --left) steps<1>();

    // The last vector ends where K does. Its lanes that were summed already are cleared in both operands, since zero
    // times infinity is not zero.
    if (const int64_t rest = depth & (V::kLanes - 1); rest != 0) {
      Vec lane = {};
      DEVMAT_UNROLL
      for (int i = 0; i < V::kLanes; ++i) lane[i] = T(i);
      const auto fresh = lane >= V::splat(T(V::kLanes - rest));
      step((rest - V::kLanes) * int64_t{sizeof(T)},
           0, [&](Vec v) __attribute__((always_inline)) { return Vec(decltype(fresh)(v) & fresh); });
    }
    sums_.merge_sets();
  }

  DEVMAT_INLINE void write(const Block& block, int64_t row, int64_t column) {
    const auto alpha = static_cast<T>(block.alpha);
    const auto beta = static_cast<T>(block.beta);
    const bool reads_c = block.beta != 0;
    const Strided c = block.c.from(row, column);
    const bool contiguous =
        kColumns == 1 ? kRows % kGroup == 0 && c.row == sizeof(T) : kColumns % kGroup == 0 && c.column == sizeof(T);
    Piece totals[(kCount + kGroup - 1) / kGroup];
    DEVMAT_UNROLL
    for (int first = 0; first < kCount; first += kGroup) totals[first / kGroup] = alpha * add_lanes(first);
    if (contiguous) {
      DEVMAT_UNROLL
      for (int first = 0; first < kCount; first += kGroup) {
        char* const to = c.at(first / kColumns, first % kColumns);
        store(to, reads_c ? totals[first / kGroup] + beta * load<Piece>(to) : totals[first / kGroup]);
      }
    } else if (reads_c) {
      for_each_element(c, totals, [&](char* to, T total) { store(to, total + beta * load<T>(to)); });
    } else {
      for_each_element(c, totals, [&](char* to, T total) { store(to, total); });
    }
  }

 private:
  template <int kSteps>
  DEVMAT_INLINE void steps() {
    DEVMAT_UNROLL
    for (int s = 0; s < kSteps; ++s) {
      step(
          s * V::kBytes, s % TileSums::kSets, [](Vec v) __attribute__((always_inline)) { return v; });
    }
    a_.advance(kSteps * V::kBytes);
    b_.advance(kSteps * V::kBytes);
    if (kSteps > 1) {
      a_.forget_strides();
      b_.forget_strides();
    }
  }

  // Holds the vectors of the shorter side, and takes those of the other one at a time.
  template <class Filter>
  DEVMAT_INLINE void step(int64_t offset, int set, const Filter& filter) {
    constexpr bool kHoldsA = kRows < kColumns;
    constexpr int kHeld = kHoldsA ? kRows : kColumns;
    Vec held[kHeld];
    DEVMAT_UNROLL
    for (int h = 0; h < kHeld; ++h) {
      held[h] = filter(load<Vec>((kHoldsA ? a_[h] : b_[h]) + offset));
      if (kCount > kHeld) V::hold(held[h]);
    }
    DEVMAT_UNROLL
    for (int o = 0; o < kCount / kHeld; ++o) {
      Vec other = filter(load<Vec>((kHoldsA ? b_[o] : a_[o]) + offset));
      if (kHeld > 1) V::hold(other);
      DEVMAT_UNROLL
      for (int h = 0; h < kHeld; ++h) {
        sums_.add_product(kHoldsA ? h : o, kHoldsA ? o : h, set, held[h], other);
      }
    }
  }

  // The totals of kGroup sums, from `first` on.
  DEVMAT_INLINE Piece add_lanes(int first) const {
    Vec v[kGroup];
    DEVMAT_UNROLL
    for (int i = 0; i < kGroup; ++i) v[i] = sums_.sets[0][least(first + i, kCount - 1)];
    if constexpr (kGroup == 4) {
      v[0] = fold(v[0], v[2]);
      v[1] = fold(v[1], v[3]);
    }
    return add_pieces(fold(v[0], v[1]));
  }

  static DEVMAT_INLINE Vec fold(Vec a, Vec b) { return zip<kGroup, 0>(a, b) + zip<kGroup, 1>(a, b); }

  template <class Wide>
  static DEVMAT_INLINE Piece add_pieces(Wide v) {
    if constexpr (sizeof(Wide) == sizeof(Piece)) {
      return v;
    } else {
      return add_pieces(half_of<0>(v) + half_of<1>(v));
    }
  }

  template <class F>
  static DEVMAT_INLINE void for_each_element(const Strided& c, const Piece* totals, const F& f) {
    char* row = c.data;
    DEVMAT_UNROLL
    for (int i = 0; i < kRows; ++i, row += c.row) {
      keep_in_register(row);
      DEVMAT_UNROLL
      for (int j = 0; j < kColumns; ++j) {
        f(row + j * c.column, totals[(i * kColumns + j) / kGroup][(i * kColumns + j) % kGroup]);
      }
    }
  }

  TileSums sums_;
  RowPointers<kRows> a_;
  RowPointers<kColumns> b_;
};

template <class V, int kColumns>
struct DotTiles {
  template <int kRows>
  static void run(const Block& block, int64_t row, int64_t column, int64_t row_tiles, int64_t column_tiles) {
    do {
      int64_t j = column;
      int64_t left = column_tiles;
      do {
        DotTile<V, kRows, kColumns> tile(block, row, j);
        // Only the first tile of a row of tiles finds A outside L2.
        tile.multiply(block.depth, block.prefetcher != nullptr && j == 0 ? kRows * block.a.row : 0);
        tile.write(block, row, j);
        j += kColumns;
      } while (--left != 0);
      row += kRows;
    } while (--row_tiles != 0);
  }
};

template <class V>
void multiply_dot(const Block& block) {
  constexpr int kWidest = V::kTuning.max_nr_vectors;
  const auto tiles = static_cast<int64_t>(static_cast<uint64_t>(block.columns) / kWidest);
  const int64_t rest = block.columns - tiles * kWidest;
  if (tiles > 0) TileColumn<DotTiles<V, kWidest>, V::kTuning.dot_mr[kWidest - 1]>::cover(block, 0, tiles);
  if (rest == 0) return;
  with_width<kWidest - 1>(
      rest, [&]<int kRest>() __attribute__((always_inline)) {
        TileColumn<DotTiles<V, kRest>, V::kTuning.dot_mr[kRest - 1]>::cover(block, tiles * kWidest, 1);
      });
}

}  // namespace
}  // namespace devmat::cpu
