#pragma once

#include "backend/cpu/gemm/templates/tiling.hpp"

namespace devmat::cpu {
namespace {

enum class TileKind {
  kWhole,   // any strides
  kEdge,    // the same, and the last vector of each row is only a part
  kPanels,  // A is contiguous along K and B is in full panels, so the steps along K are constants
};

// A tile of C, kRows by kWidth vectors, that stays in registers while one column of A after another is multiplied by a
// row of B.
template <class V, int kRows, int kWidth, TileKind kKind>
class OuterTile {
  using T = typename V::T;
  using Vec = typename V::Vec;
  using TileSums = Sums<V, kRows, kWidth, 2>;
  static constexpr int64_t kRowBytes = kWidth * V::kBytes;
  static constexpr int kUnroll = kKind == TileKind::kPanels ? 4 : TileSums::kSets;

 public:
  DEVMAT_INLINE OuterTile(const Block& block, int64_t row, int64_t column)
      : a_(block.a.data + row * block.a.row, block.a.row),
        b_(block.b.data + column * block.b.column),
        a_step_(kKind == TileKind::kPanels ? int64_t{sizeof(T)} : block.a.column),
        b_step_(kKind == TileKind::kPanels ? kRowBytes : block.b.row),
        part_(V::part(((block.columns - 1) & (V::kLanes - 1)) + 1)) {}

  DEVMAT_INLINE void multiply(int64_t depth, Prefetcher* prefetcher) {
    const int64_t interval = prefetcher != nullptr ? prefetcher->interval() / kUnroll : depth;
    for (int64_t left = static_cast<uint64_t>(depth) / kUnroll; left > 0; left -= interval) {
      if (prefetcher != nullptr) prefetcher->step();
      int64_t count = least(left, interval);
      do {
        steps<kUnroll>();
      } while (--count != 0);
    }
    for (int64_t left = depth & (kUnroll - 1); left > 0; --left) steps<1>();
    sums_.merge_sets();
  }

  DEVMAT_INLINE void write(const Block& block, int64_t row, int64_t column, bool scales, bool reads_c) {
    const int64_t stride = block.c.row;
    char* const c = block.c.data + row * stride + column * int64_t{sizeof(T)};
    if (scales) {
      const Vec alpha = V::splat(static_cast<T>(block.alpha));
      DEVMAT_UNROLL
      for (Vec& sum : sums_.sets[0]) sum *= alpha;
    }
    if (reads_c) {
      const Vec beta = V::splat(static_cast<T>(block.beta));
      const char* from = c;
      DEVMAT_UNROLL
      for (int i = 0; i < kRows; ++i, from += stride) {
        keep_in_register(from);
        DEVMAT_UNROLL
        for (int j = 0; j < kWidth; ++j) sums_.at(i, j) = V::multiply_add(beta, read(from, j), sums_.at(i, j));
      }
    }
    if (block.bias != nullptr) add_bias(block.bias + column * int64_t{sizeof(T)}, block.relu);
    char* to = c;
    DEVMAT_UNROLL
    for (int i = 0; i < kRows; ++i, to += stride) {
      keep_in_register(to);
      DEVMAT_UNROLL
      for (int j = 0; j < kWidth; ++j) {
        char* const place = to + j * V::kBytes;
        is_part(j) ? V::store_part(place, sums_.at(i, j), part_) : store(place, sums_.at(i, j));
      }
    }
  }

 private:
  static constexpr bool is_part(int vector) { return kKind == TileKind::kEdge && vector == kWidth - 1; }

  DEVMAT_INLINE Vec read(const char* row, int vector) const {
    const char* const from = row + vector * V::kBytes;
    return is_part(vector) ? V::load_part(from, part_) : load<Vec>(from);
  }

  template <int kCount>
  DEVMAT_INLINE void steps() {
    constexpr bool kConstant = kKind == TileKind::kPanels;
    DEVMAT_UNROLL
    for (int s = 0; s < kCount; ++s) {
      step(kConstant ? s : 0, s % TileSums::kSets);
      const int moved = !kConstant ? 1 : s == kCount - 1 ? kCount : 0;
      a_.advance(moved * a_step_);
      b_ += moved * b_step_;
      if (kConstant) a_.forget_strides();
    }
  }

  DEVMAT_INLINE void step(int ahead, int set) {
    Vec b[kWidth];
    DEVMAT_UNROLL
    for (int j = 0; j < kWidth; ++j) {
      b[j] = read(b_ + ahead * b_step_, j);
      if (kRows > 1) V::hold(b[j]);
      if (kKind == TileKind::kPanels && V::kPanelPrefetch > 0 && j * V::kBytes % kCacheLine == 0) {
        __builtin_prefetch(b_ + ahead * b_step_ + j * V::kBytes + V::kPanelPrefetch);
      }
    }
    DEVMAT_UNROLL
    for (int i = 0; i < kRows; ++i) {
      const Vec a = V::splat(load<T>(a_[i] + ahead * a_step_));
      DEVMAT_UNROLL
      for (int j = 0; j < kWidth; ++j) sums_.add_product(i, j, set, a, b[j]);
    }
  }

  DEVMAT_INLINE void add_bias(const char* bias, bool relu) {
    const Vec floor = V::splat(relu ? T(0) : T(-__builtin_inf()));
    DEVMAT_UNROLL
    for (int j = 0; j < kWidth; ++j) {
      const Vec shift = read(bias, j);
      DEVMAT_UNROLL
      for (int i = 0; i < kRows; ++i) {
        const Vec sum = sums_.at(i, j) + shift;
        sums_.at(i, j) = floor > sum ? floor : sum;
      }
    }
  }

  TileSums sums_;
  RowPointers<kRows> a_;
  const char* b_;
  int64_t a_step_;
  int64_t b_step_;
  typename V::Part part_;
};

template <class V, int kWidth, TileKind kKind>
struct OuterTiles {
  template <int kRows>
  static void run(const Block& block, int64_t row, int64_t column, int64_t row_tiles, int64_t column_tiles) {
    constexpr int64_t kColumns = kWidth * V::kLanes;
    // As integers, which leaves the vector units alone. Minus zero is zero.
    const bool scales = bit_cast<uint64_t>(block.alpha) != bit_cast<uint64_t>(1.0);
    const bool reads_c = bit_cast<uint64_t>(block.beta) << 1 != 0;
    do {
      int64_t j = column;
      int64_t left = kKind == TileKind::kEdge ? 1 : column_tiles;
      do {
        OuterTile<V, kRows, kWidth, kKind> tile(block, row, j);
        tile.multiply(block.depth, block.prefetcher);
        tile.write(block, row, j, scales, reads_c);
        j += kColumns;
      } while (--left != 0);
      row += kRows;
    } while (--row_tiles != 0);
  }
};

template <class V, int kWidth, TileKind kKind>
using OuterColumn = TileColumn<OuterTiles<V, kWidth, kKind>, V::kOuterRows[kWidth - 1]>;

// Covers the block with tiles of kWidth vectors, and what remains with one narrower column of tiles.
template <class V, int kWidth>
DEVMAT_INLINE void cover_with_outer_tiles(const Block& block) {
  constexpr int64_t kColumns = kWidth * V::kLanes;
  const auto tiles = static_cast<int64_t>(static_cast<uint64_t>(block.columns) / kColumns);
  const int64_t rest = block.columns - tiles * kColumns;
  if (tiles > 0) {
    if (kWidth == V::kMainWidth && block.panels && block.a.column == sizeof(typename V::T)) {
      OuterColumn<V, V::kMainWidth, TileKind::kPanels>::cover(block, 0, tiles);
    } else {
      OuterColumn<V, kWidth, TileKind::kWhole>::cover(block, 0, tiles);
    }
  }
  if (rest == 0) return;
  with_width<kWidth>((rest + V::kLanes - 1) / V::kLanes, [&]<int kRest>() __attribute__((always_inline)) {
    if constexpr (!V::kHasMasks) {
      if (rest == kRest * V::kLanes) return OuterColumn<V, kRest, TileKind::kWhole>::cover(block, tiles * kColumns, 1);
    }
    OuterColumn<V, kRest, TileKind::kEdge>::cover(block, tiles * kColumns, 1);
  });
}

template <class V>
void multiply_outer(const Block& block) {
  // Few rows leave registers for a wider tile, unless panels have fixed the width.
  constexpr int kWidest = sizeof(V::kOuterRows) / sizeof(V::kOuterRows[0]);  // NOLINT(bugprone-sizeof-expression)
  if constexpr (kWidest > V::kMainWidth) {
    if (!block.panels && block.rows <= V::kOuterRows[kWidest - 1] && block.columns >= kWidest * V::kLanes) {
      return cover_with_outer_tiles<V, kWidest>(block);
    }
  }
  cover_with_outer_tiles<V, V::kMainWidth>(block);
}

}  // namespace
}  // namespace devmat::cpu
