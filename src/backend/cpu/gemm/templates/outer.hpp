#pragma once

#include "backend/cpu/gemm/templates/tiling.hpp"

namespace devmat::cpu {
namespace {

enum class TileKind {
  kWhole,    // any strides
  kEdge,     // the same, and the last vector of each row is only a part
  kPanels,   // A is contiguous along K and B is in full panels, so the steps along K are constants
  kCopying,  // as kWhole, for the millikernel, and copies its rows of B to `panel`
};

// How many bytes of a row a prefetching tile takes.
template <class V>
constexpr int64_t kPrefetchedBytes = (V::kTuning.nr_vectors * V::kBytes > kCacheLine ? 2 : 1) * kCacheLine;

// A tile of C, kRows by kWidth vectors, that stays in registers while one column of A after another is multiplied by a
// row of B. With a period it is for the millikernel, and prefetches the start of a row of `next` once in that many
// steps.
template <class V, int kRows, int kWidth, TileKind kKind, int kPeriod>
class OuterTile {
  using T = typename V::T;
  using Vec = typename V::Vec;
  using TileSums = Sums<V, kRows, kWidth, 2>;
  static constexpr int64_t kRowBytes = kWidth * V::kBytes;
  static constexpr int kUnroll = kKind == TileKind::kPanels ? 4 : kPeriod > 1 ? kPeriod : TileSums::kSets;
  // C is prefetched this many rounds before the end: soon enough to arrive, and late enough that B does not push it
  // out.
  static constexpr int64_t kLastRounds = 64 / kUnroll;

 public:
  DEVMAT_INLINE OuterTile(const Block& block, int64_t row, int64_t column)
      : a_(block.a.data + row * block.a.row, block.a.row),
        b_(block.b.data + column * block.b.column),
        a_step_(kKind == TileKind::kPanels ? int64_t{sizeof(T)} : block.a.column),
        b_step_(kKind == TileKind::kPanels ? kRowBytes : block.b.row),
        part_(V::part(((block.columns - 1) & (V::kLanes - 1)) + 1)) {
    if constexpr (kKind == TileKind::kCopying) panel_ = static_cast<const SkinnyBlock&>(block).panel;
    if constexpr (kPeriod > 0) {
      next_ = static_cast<const SkinnyBlock&>(block).next;
      next_step_ = static_cast<const SkinnyBlock&>(block).next_row;
    }
  }

  DEVMAT_INLINE void multiply(const Block& block, int64_t row, int64_t column) {
    const auto rounds = static_cast<int64_t>(static_cast<uint64_t>(block.depth) / kUnroll);
    if constexpr (kKind == TileKind::kPanels && kPeriod == 0) {
      repeat_and_prefetch(rounds, block, row, column);
    } else {
      if (kKind == TileKind::kCopying || kPeriod > 0) prefetch_c(block, row, column);
      for (int64_t left = rounds; left > 0; --left) steps<kUnroll>();
    }
    for (int64_t left = block.depth & (kUnroll - 1); left > 0; --left) steps<1>();
    sums_.merge_sets();
  }

  DEVMAT_INLINE void write(const Block& block, int64_t row, int64_t column) {
    const int64_t stride = block.c.row;
    char* const c = block.c.data + row * stride + column * int64_t{sizeof(T)};
    // As integers, which leaves the vector units alone. Minus zero is zero.
    if (bit_cast<uint64_t>(block.alpha) != bit_cast<uint64_t>(1.0)) [[unlikely]] {
      const Vec alpha = V::splat(static_cast<T>(block.alpha));
      DEVMAT_UNROLL
      for (Vec& sum : sums_.sets[0]) sum *= alpha;
    }
    if (bit_cast<uint64_t>(block.beta) << 1 != 0) {
      const Vec beta = V::splat(static_cast<T>(block.beta));
      const char* from = c;
      DEVMAT_UNROLL
      for (int i = 0; i < kRows; ++i, from += stride) {
        keep_in_register(from);
        DEVMAT_UNROLL
        for (int j = 0; j < kWidth; ++j) sums_.at(i, j) = V::multiply_add(beta, read(from, j), sums_.at(i, j));
      }
    }
    if (block.bias != nullptr) [[unlikely]] {
      add_bias(block.bias + column * int64_t{sizeof(T)}, block.relu);
    }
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

  DEVMAT_INLINE void repeat_and_prefetch(int64_t rounds, const Block& block, int64_t row, int64_t column) {
    Prefetcher* const prefetcher = block.prefetcher;
    for (int64_t last_rounds = block.prefetches_c ? kLastRounds : 0; rounds > 0;) {
      if (rounds <= last_rounds) {
        prefetch_c(block, row, column);
        last_rounds = 0;
      }
      int64_t count = rounds - last_rounds;
      if (prefetcher != nullptr) {
        prefetcher->step();
        count = least(count, static_cast<int64_t>(static_cast<uint64_t>(prefetcher->interval()) / kUnroll));
      }
      rounds -= count;
      do {
        steps<kUnroll>();
      } while (--count != 0);
    }
  }

  static DEVMAT_INLINE void prefetch_c(const Block& block, int64_t row, int64_t column) {
    // The last byte of each line, since the tile before has brought in the first if C is not aligned.
    const char* c = block.c.data + row * block.c.row + column * int64_t{sizeof(T)} + least(kRowBytes, kCacheLine) - 1;
    DEVMAT_UNROLL
    for (int i = 0; i < kRows; ++i, c += block.c.row) {
      keep_in_register(c);
      DEVMAT_UNROLL
      for (int64_t byte = 0; byte < kRowBytes; byte += kCacheLine) __builtin_prefetch(c + byte);
    }
  }

  DEVMAT_INLINE void prefetch_row() {
    DEVMAT_UNROLL
    for (int64_t byte = 0; byte < kPrefetchedBytes<V>; byte += kCacheLine) __builtin_prefetch(next_ + byte, 0, 2);
    next_ += next_step_;
  }

  template <int kCount>
  DEVMAT_INLINE void steps() {
    constexpr bool kConstant = kKind == TileKind::kPanels;
    DEVMAT_UNROLL
    for (int s = 0; s < kCount; ++s) {
      if constexpr (kPeriod > 0) {
        if (s % kPeriod == 0) prefetch_row();
      }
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
      if (kKind == TileKind::kPanels && V::kTuning.panel_prefetch_bytes > 0 && j * V::kBytes % kCacheLine == 0) {
        __builtin_prefetch(b_ + ahead * b_step_ + j * V::kBytes + V::kTuning.panel_prefetch_bytes);
      }
      if constexpr (kKind == TileKind::kCopying) store(panel_ + j * V::kBytes, b[j]);
    }
    if constexpr (kKind == TileKind::kCopying) panel_ += kRowBytes;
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
  char* panel_ = nullptr;
  const char* next_ = nullptr;
  int64_t next_step_ = 0;
};

template <class V, int kWidth, TileKind kKind, int kPeriod = 0>
struct OuterTiles {
  template <int kRows>
  static void run(const Block& block, int64_t row, int64_t column, int64_t row_tiles, int64_t column_tiles) {
    constexpr int64_t kColumns = kWidth * V::kLanes;
    do {
      int64_t j = column;
      int64_t left = kPeriod == 0 && (kKind == TileKind::kWhole || kKind == TileKind::kPanels) ? column_tiles : 1;
      do {
        OuterTile<V, kRows, kWidth, kKind, kPeriod> tile(opaque(block), row, j);
        tile.multiply(opaque(block), row, j);
        tile.write(opaque(block), row, j);
        j += kColumns;
      } while (--left != 0);
      row += kRows;
    } while (--row_tiles != 0);
  }
};

template <class V, int kWidth, TileKind kKind, int kPeriod = 0>
using OuterColumn = TileColumn<OuterTiles<V, kWidth, kKind, kPeriod>, V::kTuning.mr[kWidth - 1]>;

// Covers the columns from `first` on, which fit in a tile of kWidth vectors.
template <class V, int kWidth>
DEVMAT_INLINE void cover_edge(const Block& block, int64_t first) {
  const int64_t rest = block.columns - first;
  with_width<kWidth>(
      static_cast<int64_t>(static_cast<uint64_t>(rest + V::kLanes - 1) / V::kLanes), [&]<int kRest>() __attribute__((
                                                                                         always_inline)) {
        if constexpr (!V::kHasMasks) {
          if (rest == kRest * V::kLanes) return OuterColumn<V, kRest, TileKind::kWhole>::cover(block, first, 1);
        }
        OuterColumn<V, kRest, TileKind::kEdge>::cover(block, first, 1);
      });
}

// Covers the block with tiles of kWidth vectors, and what remains with one narrower column of tiles.
template <class V, int kWidth>
DEVMAT_INLINE void cover_with_outer_tiles(const Block& block) {
  constexpr int64_t kColumns = kWidth * V::kLanes;
  const auto tiles = static_cast<int64_t>(static_cast<uint64_t>(block.columns) / kColumns);
  if (tiles > 0) {
    if (kWidth == V::kTuning.nr_vectors && block.panels && block.a.column == sizeof(typename V::T)) {
      OuterColumn<V, V::kTuning.nr_vectors, TileKind::kPanels>::cover(block, 0, tiles);
    } else {
      OuterColumn<V, kWidth, TileKind::kWhole>::cover(block, 0, tiles);
    }
  }
  if (tiles * kColumns < block.columns) cover_edge<V, kWidth>(block, tiles * kColumns);
}

template <class V>
[[gnu::noinline]] void cover_wide_block(const Block& block) {
  // Few rows leave registers for a wider tile, unless panels have fixed the width.
  constexpr int kWidest = V::kTuning.max_nr_vectors;
  if constexpr (kWidest > V::kTuning.nr_vectors) {
    if (!block.panels && block.rows <= V::kTuning.mr[kWidest - 1] && block.columns >= kWidest * V::kLanes) {
      return cover_with_outer_tiles<V, kWidest>(block);
    }
  }
  // Likewise a narrower tile may take all the rows, so that B passes by only once.
  if constexpr (V::kTuning.nr_vectors > 2) {
    if (!block.panels && block.rows > V::kTuning.mr[V::kTuning.nr_vectors - 1] &&
        block.rows <= V::kTuning.mr[V::kTuning.nr_vectors - 2]) {
      return cover_with_outer_tiles<V, V::kTuning.nr_vectors - 1>(block);
    }
  }
  cover_with_outer_tiles<V, V::kTuning.nr_vectors>(block);
}

template <class V>
void multiply_outer(const Block& block) {
  // A tiny product gets to its tile by jumps alone.
  if (block.columns < V::kTuning.nr_vectors * V::kLanes) return cover_edge<V, V::kTuning.nr_vectors>(block, 0);
  cover_wide_block<V>(block);
}

}  // namespace
}  // namespace devmat::cpu
