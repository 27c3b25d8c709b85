#pragma once

#include "backend/cpu/gemm/templates/tiling.hpp"

// Micro-kernels for products that take only nanoseconds, where a call's overhead counts as much as its arithmetic.
namespace devmat::cpu {
namespace {

// For kPart: a row is whole vectors; or part of one, whose length is known only at run time. Any other value is that
// length.
inline constexpr int kWholeVectors = 0;
inline constexpr int kAnyPart = -1;

template <class V>
DEVMAT_INLINE uint64_t vectors_in(int64_t columns) {
  return static_cast<uint64_t>(columns + V::kLanes - 1) / V::kLanes;
}

// Covers C with tiles that are kWidth vectors wide. A row's last vector ends where the row does, and may overlap the
// one before it in its tile, so a row of more than one vector needs no partial loads. If kUneven, a narrower tile comes
// first.
template <class V, int kWidth, int kMostRows, int kPart = kWholeVectors, bool kUneven = false>
class TinyTiles {
  using T = typename V::T;
  using Vec = typename V::Vec;
  static constexpr int64_t kLastVector = (kWidth - 1) * V::kBytes;

 public:
  static DEVMAT_INLINE TinyKernel kernel_for(int64_t rows) {
    return rows > kMostRows ? run<kMostRows, true> : Table<>::kKernels[rows - 1];
  }

 private:
  // A kernel that repeats down C hands the last few rows to a lower one. Its loop costs registers, and so a frame.
  template <int kRows, bool kRepeats = false>
  static void run(const TinyShape& shape, const char* a, const char* b, char* c, int64_t rows, const Scaling* scaling) {
    while (true) {
      if constexpr (kWidth == 1) {
        tile<kRows, 1>(shape, a, b, c, 0, scaling);
      } else {
        int64_t j = 0;
        if constexpr (kUneven) {
          with_width<kWidth - 1>(
              static_cast<int64_t>(vectors_in<V>(opaque(shape).columns) % kWidth), [&]<int kFirst>() __attribute__((
                                                                                       always_inline)) {
                j = kFirst * V::kBytes;
                tile<kRows, kFirst>(shape, a, b, c, j - V::kBytes, scaling);
              });
        }
        for (;; j += kWidth * V::kBytes) {
          const int64_t last = opaque(shape).columns * int64_t{sizeof(T)} - V::kBytes - j;
          tile<kRows, kWidth>(shape, a, b + j, c + j, least(last, kLastVector), scaling);
          if (last <= kLastVector) break;
        }
      }
      rows -= kRows;
      if (!kRepeats || rows == 0) return;
      a += kRows * opaque(shape).a_row;
      c += kRows * opaque(shape).c_row;
      if (rows < kRows) return Table<>::kKernels[rows - 1](shape, a, b, c, rows, scaling);
    }
  }

  template <int kRows, int kVectors>
  static DEVMAT_INLINE void tile(const TinyShape& in_memory, const char* first_row, const char* b, char* c,
                                 int64_t last, const Scaling* scaling) {
    using TileSums = Sums<V, kRows, kVectors, 2>;
    const TinyShape& shape = opaque(in_memory);
    const int64_t count = kPart > 0 ? kPart : kPart == kAnyPart ? shape.columns : 1;
    // Shorter rows have kernels of their own.
    if (kPart == kAnyPart && !V::kHasMasks && (count <= V::kLanes / 2 || count >= V::kLanes)) __builtin_unreachable();
    const typename V::Part part = V::part(count);
    const auto offset = [&](int j) __attribute__((always_inline)) { return j == kVectors - 1 ? last : j * V::kBytes; };
    const auto read = [&](const char* row, int j) __attribute__((always_inline)) {
      return kPart != kWholeVectors ? V::load_part(row, part) : load<Vec>(row + offset(j));
    };

    TileSums sums;
    RowPointers<kRows> a(first_row, shape.a_row);
    const auto step = [&](int set) __attribute__((always_inline)) {
      Vec row[kVectors];
      DEVMAT_UNROLL
      for (int j = 0; j < kVectors; ++j) {
        row[j] = read(b, j);
        if (kRows > 1) V::hold(row[j]);
      }
      DEVMAT_UNROLL
      for (int i = 0; i < kRows; ++i) {
        const Vec value = V::splat(load<T>(a[i]));
        DEVMAT_UNROLL
        for (int j = 0; j < kVectors; ++j) sums.add_product(i, j, set, value, row[j]);
      }
      a.advance(shape.a_column);
      b += shape.b_row;
    };
    int64_t left = shape.depth;
    do {
      step(0);
      if constexpr (TileSums::kSets > 1) {
        if (--left == 0) break;
        step(1);
      }
    } while (--left != 0);
    sums.merge_sets();

    const int64_t c_row = opaque(shape).c_row;
    if (scaling != nullptr) {
      if (bit_cast<uint64_t>(scaling->alpha) != bit_cast<uint64_t>(1.0)) {
        const Vec alpha = V::splat(static_cast<T>(scaling->alpha));
        DEVMAT_UNROLL
        for (Vec& sum : sums.sets[0]) sum *= alpha;
      }
      if (bit_cast<uint64_t>(scaling->beta) << 1 != 0) {
        const Vec beta = V::splat(static_cast<T>(scaling->beta));
        const char* from = c;
        DEVMAT_UNROLL
        for (int i = 0; i < kRows; ++i, from += c_row) {
          keep_in_register(from);
          DEVMAT_UNROLL
          for (int j = 0; j < kVectors; ++j) sums.at(i, j) = V::multiply_add(beta, read(from, j), sums.at(i, j));
        }
      }
    }
    DEVMAT_UNROLL
    for (int i = 0; i < kRows; ++i, c += c_row) {
      keep_in_register(c);
      DEVMAT_UNROLL
      for (int j = 0; j < kVectors; ++j) {
        kPart != kWholeVectors ? V::store_part(c, sums.at(i, j), part) : store(c + offset(j), sums.at(i, j));
      }
    }
  }

  template <class Sequence = std::make_integer_sequence<int, kMostRows>>
  struct Table;
  template <int... kHeight>
  struct Table<std::integer_sequence<int, kHeight...>> {
    static constexpr TinyKernel kKernels[] = {run<kHeight + 1>...};
  };
};

// Tiles of one vector wait for their loads, so more than eight rows would gain nothing.
template <class V, int kWidth>
constexpr int kTinyRows = V::kTuning.mr[kWidth - 1] < 8 ? V::kTuning.mr[kWidth - 1] : 8;

template <class V>
DEVMAT_INLINE TinyKernel choose_narrow_kernel(int64_t rows, int64_t columns) {
  constexpr int kRows = kTinyRows<V, 1>;
  if (columns == V::kLanes) return TinyTiles<V, 1, kRows>::kernel_for(rows);
  if constexpr (V::kBytes > 16) {
    if (V::kHasMasks || columns > V::kLanes / 2) return TinyTiles<V, 1, kRows, kAnyPart>::kernel_for(rows);
  }
  TinyKernel kernel = nullptr;
  if constexpr (!V::kHasMasks) {
    using Short = std::conditional_t<V::kBytes == 16, V, Vectors<typename V::T, 16>>;
    with_width<Short::kLanes>(
        columns, [&]<int kCount>() __attribute__((always_inline)) {
          kernel = TinyTiles<Short, 1, kRows, kCount % Short::kLanes>::kernel_for(rows);
        });
  }
  return kernel;
}

template <class V>
TinyKernel choose_tiny_kernel(int64_t rows, int64_t columns) {
  constexpr int kMain = V::kTuning.nr_vectors;
  constexpr int kWidest = V::kTuning.max_nr_vectors;
  if (columns <= V::kLanes) return choose_narrow_kernel<V>(rows, columns);
  const uint64_t vectors = vectors_in<V>(columns);
  const uint64_t width = vectors % kWidest == 0 && rows <= kTinyRows<V, kWidest> ? kWidest
                         : vectors % kMain == 0                                  ? kMain
                         : vectors <= kWidest                                    ? vectors
                         : kMain < 3 && kWidest >= 3 && vectors % 3 == 0         ? 3
                                                                                 : 0;
  if (width == 0 && vectors > kWidest && rows <= kTinyRows<V, kWidest>) {
    return TinyTiles<V, kWidest, kTinyRows<V, kWidest>, kWholeVectors, true>::kernel_for(rows);
  }
  if (width == 0) return TinyTiles<V, kMain, kTinyRows<V, kMain>, kWholeVectors, true>::kernel_for(rows);
  TinyKernel kernel = nullptr;
  with_width<kWidest - 1>(
      static_cast<int64_t>(width) - 1, [&]<int kLess>() __attribute__((always_inline)) {
        kernel = TinyTiles<V, kLess + 1, kTinyRows<V, kLess + 1>>::kernel_for(rows);
      });
  return kernel;
}

}  // namespace
}  // namespace devmat::cpu
