#pragma once

#include "backend/cpu/gemm/templates/vectors.hpp"

namespace devmat::cpu {
namespace {

// Reads elements of type In as values: one, a vector of neighbours, or half a vector from each of two places.
template <class V, class In>
struct ElementReader {
  static constexpr int64_t kSize = sizeof(In);
  static constexpr bool kConverts = kIsHalf<In>;

  DEVMAT_INLINE typename V::T one(const char* from) const { return static_cast<typename V::T>(load<In>(from)); }
  DEVMAT_INLINE typename V::Vec run(const char* from) const { return widen<V, In>(load<Raw<In, V::kLanes>>(from)); }
  DEVMAT_INLINE typename V::Vec runs(const char* low, const char* high) const {
    using Half = Raw<In, V::kLanes / 2>;
    return widen<V, In>(join(load<Half>(low), load<Half>(high)));
  }
};

// The same for pairs of bfloat16 whose second elements lie `second` bytes after the first.
template <class V>
struct PairReader {
  static constexpr int64_t kSize = sizeof(BFloat16);
  static constexpr bool kConverts = true;
  int64_t second;

  DEVMAT_INLINE float one(const char* from) const {
    return bit_cast<float>(load<uint16_t>(from) | uint32_t{load<uint16_t>(from + second)} << 16);
  }
  DEVMAT_INLINE typename V::Vec run(const char* from) const {
    return pair(load<typename V::Halves>(from), load<typename V::Halves>(from + second));
  }
  DEVMAT_INLINE typename V::Vec runs(const char* low, const char* high) const {
    using Half = Raw<BFloat16, V::kLanes / 2>;
    return pair(join(load<Half>(low), load<Half>(high)), join(load<Half>(low + second), load<Half>(high + second)));
  }
  static DEVMAT_INLINE typename V::Vec pair(typename V::Halves low, typename V::Halves high) {
    return typename V::Vec(V::extend(low) | V::extend(high) << 16);
  }
};

template <class V, class Reader>
class Packer {
  using T = typename V::T;
  using Vec = typename V::Vec;
  static constexpr int64_t kLanes = V::kLanes;
  // Rows of one transposed piece. Loading half vectors does the step across the halves, which is the slowest shuffle.
  static constexpr int kGroup = V::kBytes > 16 ? kLanes / 2 : kLanes;

 public:
  [[gnu::noinline]] static void run(const Pack& request, Reader reader) {
    const Pack p = request;  // a copy, which the stores cannot alias
    if (p.from.column == Reader::kSize && (p.columns > 1 || p.from.row != Reader::kSize)) return copy(p, reader);
    const bool transposes = p.from.row == Reader::kSize && p.rows >= kGroup && p.columns > 1;
    if constexpr (V::kBytes > 32 && !Reader::kConverts) {
      // Too few rows for these vectors may do for narrower ones.
      using Narrow = Vectors<T, 32>;
      if (p.rows < kGroup) return Packer<Narrow, ElementReader<Narrow, T>>::run(p, {});
    }
    char* panel = p.to;
    for (int64_t first = 0; first < p.columns; first += p.panel_columns, panel += p.panel_stride) {
      const int64_t columns = least(p.panel_columns, p.columns - first);
      if (!transposes) {
        gather(p, reader, p.from.at(0, first), columns, panel);
        continue;
      }
      for (int64_t j = 0; j < columns; j += kLanes) {
        char* const to = panel + j * int64_t{sizeof(T)};
        if (j + kLanes <= columns) {
          transpose<true>(p, reader, p.from.at(0, first + j), kLanes, to);
        } else {
          transpose<false>(p, reader, p.from.at(0, first + j), columns - j, to);
        }
      }
    }
  }

 private:
  // A few rows at a time across all the panels, so that both the reads and the writes are runs of several lines.
  static DEVMAT_INLINE void copy(const Pack& p, Reader reader) {
    constexpr int64_t kRows = 8;
    for (int64_t top = 0; top < p.rows; top += kRows) {
      const int64_t rows = least(kRows, p.rows - top);
      char* panel = p.to + top * p.row_stride;
      for (int64_t first = 0; first < p.columns; first += p.panel_columns, panel += p.panel_stride) {
        const int64_t columns = least(p.panel_columns, p.columns - first);
        const char* from = p.from.at(top, first);
        char* to = panel;
        for (int64_t i = 0; i < rows; ++i, from += p.from.row, to += p.row_stride) copy_row(reader, from, columns, to);
      }
    }
  }

  static DEVMAT_INLINE void copy_row(Reader reader, const char* from, int64_t count, char* to) {
    const auto move = [&](int64_t j) __attribute__((always_inline)) {
      store(to + j * int64_t{sizeof(T)}, reader.run(from + j * Reader::kSize));
    };
    int64_t j = 0;
    for (; j + 2 * kLanes <= count; j += 2 * kLanes) {
      move(j);
      move(j + kLanes);
    }
    if (j == count) return;
    if (count >= kLanes) {
      move(least(j, count - kLanes));
      move(count - kLanes);
    } else if constexpr (Reader::kConverts) {
      for (; j < count; ++j) store(to + j * int64_t{sizeof(T)}, reader.one(from + j * Reader::kSize));
    } else {
      V::store_part(to, V::load_part(from, V::part(count)), V::part(count));
    }
  }

  // One vector's width of columns, down all the rows. Past `columns`, the last column is read again.
  template <bool kFull>
  static DEVMAT_INLINE void transpose(const Pack& p, Reader reader, const char* from, int64_t columns, char* to) {
    const auto offset = [&](int64_t j) __attribute__((always_inline)) {
      return (kFull ? j : least(j, columns - 1)) * p.from.column;
    };
    for (int64_t next = 0; next < p.rows; next += kGroup) {
      const int64_t top = least(next, p.rows - kGroup);  // the last piece may overlap the one before
      const char* low = from + top * Reader::kSize;
      const char* high = low + (kFull ? offset(kGroup) : 0);
      keep_in_register(low);
      keep_in_register(high);
      Vec v[kGroup];
      DEVMAT_UNROLL
      for (int j = 0; j < kGroup; ++j) {
        if constexpr (kGroup == kLanes) {
          v[j] = reader.run(low + offset(j));
        } else {
          v[j] = reader.runs(low + offset(j), high + offset(kFull ? j : j + kGroup));
        }
      }
      zip_rounds(v);
      char* row = to + top * p.row_stride;
      DEVMAT_UNROLL
      for (int i = 0; i < kGroup; ++i, row += p.row_stride) {
        keep_in_register(row);
        store(row, v[i]);
      }
    }
  }

  // An element at a time, with the longer side innermost.
  static DEVMAT_INLINE void gather(const Pack& p, Reader reader, const char* first, int64_t columns, char* panel) {
    Strided from = {const_cast<char*>(first), p.from.row, p.from.column};
    Strided to = {panel, p.row_stride, sizeof(T)};
    const bool down = p.rows > columns;
    if (down) {
      from = from.transposed();
      to = to.transposed();
    }
    for (int64_t i = 0; i < (down ? columns : p.rows); ++i) {
      const char* source = from.at(i, 0);
      char* target = to.at(i, 0);
      _Pragma("GCC unroll 4") for (int64_t left = down ? p.rows : columns; left > 0;
                                   --left, source += from.column, target += to.column) {
        store(target, reader.one(source));
      }
    }
  }
};

template <class V, class In>
void pack(const Pack& request) {
  Packer<V, ElementReader<V, In>>::run(request, {});
}

// Packs bfloat16 as pairs along K. The last element of an odd K is paired with zero.
template <class V, bool kAlongRows>
void pack_pairs(const Pack& request) {
  Pack whole = request;
  int64_t& depth = kAlongRows ? whole.columns : whole.rows;
  int64_t& step = kAlongRows ? whole.from.column : whole.from.row;
  const bool odd = depth % 2 != 0;
  const int64_t second = step;
  depth /= 2;
  step *= 2;
  if (depth > 0) {
    second == sizeof(BFloat16) ? pack<V, float>(whole) : Packer<V, PairReader<V>>::run(whole, {second});
  }
  for (int64_t other = 0; odd && other < (kAlongRows ? whole.rows : whole.columns); ++other) {
    const int64_t i = kAlongRows ? other : depth;
    const int64_t j = kAlongRows ? depth : other;
    char* const panel = whole.to + j / whole.panel_columns * whole.panel_stride;
    store(panel + i * whole.row_stride + j % whole.panel_columns * 4, uint32_t{load<uint16_t>(whole.from.at(i, j))});
  }
}

}  // namespace
}  // namespace devmat::cpu
