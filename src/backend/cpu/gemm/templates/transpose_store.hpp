#pragma once

#include "backend/cpu/gemm/templates/pack.hpp"
#include "backend/cpu/gemm/templates/tiling.hpp"

namespace devmat::cpu {
namespace {

// Moves sums that are contiguous down their columns into a C that is contiguous along its rows. Unlike a packer, it
// writes nothing past the end of a row. It may read a vector past the end of a column.
template <class V>
class TransposeStore {
  using T = typename V::T;
  using Vec = typename V::Vec;
  static constexpr int64_t kSize = sizeof(T);
  static constexpr int64_t kLanes = V::kLanes;
  static constexpr int kGroup = kLanesOf<typename V::Piece>;

 public:
  [[gnu::noinline]] static void run(const Strided& sums, const Strided& c, int64_t rows, int64_t columns) {
    int64_t j = rows >= kLanes / 2 ? columns / kLanes * kLanes : 0;
    // A few rows at a time, so that each line of C is written in one go.
    for (int64_t i = 0; j > 0 && i < rows; i += kLanes) {
      const int64_t top = least(i, rows - kLanes / 2);
      pack<V, T>({sums.from(top, 0), least(kLanes, rows - top), j, c.at(top, 0), c.row, j, 0});
    }
    for (; j < columns; j += kGroup) {
      with_width<kGroup>(
          columns - j, [&]<int kCount>() __attribute__((always_inline)) {
            transpose_columns<kCount>(sums.at(0, j), sums.column, c.at(0, j), c.row, rows);
          });
    }
  }

 private:
  // Transposes a square within each 16 bytes of the vectors, which leaves a piece of a row of C in each.
  template <int kCount>
  static DEVMAT_INLINE void transpose_columns(const char* from, int64_t column, char* to, int64_t row, int64_t rows) {
    for (; rows > 0; rows -= kLanes, from += V::kBytes) {
      Vec v[kGroup];
      DEVMAT_UNROLL
      for (int j = 0; j < kGroup; ++j) v[j] = load<Vec>(from + least(j, kCount - 1) * column);
      zip_rounds(v);
      alignas(V::kBytes) char pieces[kGroup][V::kBytes];
      const auto write = [&](int64_t i) __attribute__((always_inline)) {
        __builtin_memcpy(to, pieces[i % kGroup] + i / kGroup * 16, kCount * kSize);
        to += row;
        keep_in_register(to);
      };
      DEVMAT_UNROLL
      for (int j = 0; j < kGroup; ++j) store(pieces[j], v[j]);
      if (rows >= kLanes) {
        DEVMAT_UNROLL
        for (int i = 0; i < kLanes; ++i) write(i);
      } else {
        for (int64_t i = 0; i < rows; ++i) write(i);
      }
    }
  }
};

}  // namespace
}  // namespace devmat::cpu
