#include "backend/cpu/loops/attention.hpp"

#include "backend/cpu/loops/vector/softmax.hpp"

namespace devmat::cpu {
namespace {

using V = Vec<float>;
using Math = VectorMath<float>;
constexpr int64_t kWidth = kLanes<float>;

// Rows of a tile that is kMostPanelVectors wide: with its operands, it fills the registers.
#if defined(__AVX512F__) || defined(__aarch64__)
constexpr int kTileRows = 8;
#else
constexpr int kTileRows = 4;
#endif

DEVMAT_INLINE void add_product(V& sum, V a, V b) {
#if defined(__AVX2__)
  asm("vfmadd231ps %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));  // otherwise GCC reloads operands and spills sums
#else
  sum += a * b;
#endif
}

template <int kRows, int kVectors>
DEVMAT_INLINE void product_tile(float* c, const float* keep, const float* a, int64_t row_stride, int64_t column_stride,
                                int64_t depth, const float* b) {
  V sums[kRows][kVectors] = {};
  _Pragma("GCC unroll 2") for (int64_t k = 0; k < depth; ++k, a += column_stride, b += kVectors * kWidth) {
    V row[kVectors];
    DEVMAT_UNROLL
    for (int j = 0; j < kVectors; ++j) row[j] = load_vector(b + j * kWidth);
    DEVMAT_UNROLL
    for (int i = 0; i < kRows; ++i) {
      const V scalar = splat(a[i * row_stride]);
      DEVMAT_UNROLL
      for (int j = 0; j < kVectors; ++j) add_product(sums[i][j], scalar, row[j]);
    }
  }
  DEVMAT_UNROLL
  for (int i = 0; i < kRows; ++i) {
    DEVMAT_UNROLL
    for (int j = 0; j < kVectors; ++j) {
      float* to = c + (i * kVectors + j) * kWidth;
      store_vector(to, keep != nullptr ? load_vector(to) * load_vector(keep + j * kWidth) + sums[i][j] : sums[i][j]);
    }
  }
}

template <int kVectors>
void product_of_width(float* c, const float* keep, const Scalars& a, int64_t rows, int64_t depth, const float* b) {
  constexpr int kRows = kVectors == 1 ? 8 : kTileRows;
  const auto tile = [&](auto height, int64_t i) __attribute__((always_inline)) {
    product_tile<decltype(height)::value, kVectors>(c + i * kVectors * kWidth, keep, a.data + i * a.row_stride,
                                                    a.row_stride, a.column_stride, depth, b);
  };
  int64_t i = 0;
  for (; i + kRows <= rows; i += kRows) tile(std::integral_constant<int, kRows>{}, i);
  for (; i < rows; ++i) tile(std::integral_constant<int, 1>{}, i);
}

void panel_product(int64_t vectors, float* c, const float* keep, const Scalars& a, int64_t rows, int64_t depth,
                   const float* b) {
  (vectors == 1   ? product_of_width<1>
   : vectors == 2 ? product_of_width<2>
                  : product_of_width<3>)(c, keep, a, rows, depth, b);
}

// Four elements of every fourth row, side by side.
template <int kCount>
DEVMAT_INLINE auto quads_of(const float* const* rows, int64_t column) {
  if constexpr (kCount == 1) {
    return load<Vector<float, 4>>(reinterpret_cast<const char*>(rows[0] + column));
  } else {
    return join(quads_of<kCount / 2>(rows, column), quads_of<kCount / 2>(rows + 2 * kCount, column));
  }
}

void panel_add(int64_t vectors, float* panel, int64_t size, const float* from, int64_t pitch, int64_t rows) {
  for (int64_t lane = 0; lane < vectors * kWidth; lane += kWidth) {
    const float* starts[kWidth];
    for (int64_t i = 0; i < kWidth; ++i) starts[i] = from + least(lane + i, rows - 1) * pitch;
    for (int64_t d = 0; d < size; d += 4) {
      V added[4];
      DEVMAT_UNROLL
      for (int j = 0; j < 4; ++j) added[j] = quads_of<kWidth / 4>(starts + j, d);
      zip_rounds(added);
      DEVMAT_UNROLL
      for (int j = 0; j < 4; ++j) {
        float* to = panel + (d + j) * vectors * kWidth + lane;
        store_vector(to, (added[j] == -Math::kInfinity ? V{} : load_vector(to)) + added[j]);
      }
    }
  }
}

// The reverse of quads_of().
template <class Quads>
DEVMAT_INLINE void store_quads(float* to, int64_t pitch, Quads quads) {
  if constexpr (kLanesOf<Quads> == 4) {
    store(reinterpret_cast<char*>(to), quads);
  } else {
    store_quads(to, pitch, half_of<0>(quads));
    store_quads(to + kLanesOf<Quads> / 2 * pitch, pitch, half_of<1>(quads));
  }
}

void panel_rows(int64_t vectors, const float* panel, int64_t size, const float* shares, float* to, int64_t pitch) {
  for (int64_t lane = 0; lane < vectors * kWidth; lane += kWidth) {
    const V share = load_vector(shares + lane);
    for (int64_t d = 0; d < size; d += 4) {
      V quads[4];
      DEVMAT_UNROLL
      for (int j = 0; j < 4; ++j) quads[j] = load_vector(panel + (d + j) * vectors * kWidth + lane) * share;
      zip_rounds(quads);
      DEVMAT_UNROLL
      for (int j = 0; j < 4; ++j) store_quads(to + (lane + j) * pitch + d, pitch, quads[j]);
    }
  }
}

// What to subtract from each score. Where all are -infinity, the terms must be 0, not NaN.
DEVMAT_INLINE V shift_for(V largest) { return largest == -Math::kInfinity ? V{} : largest; }

void panel_softmax(int64_t vectors, float* scores, int64_t keys, float* largest, float* sum, float* keep) {
  const int64_t pitch = vectors * kWidth;
  const int64_t whole = keys / kAbreast * kAbreast;
  const auto larger = [](V a, V b) { return a > b ? a : b; };
  for (int64_t lane = 0; lane < pitch; lane += kWidth) {
    float* column = scores + lane;
    const V before = load_vector(largest + lane);
    V most[kAbreast] = {before, before, before, before};
    for (int64_t key = 0; key < whole; key += kAbreast) {
      DEVMAT_UNROLL
      for (int j = 0; j < kAbreast; ++j) most[j] = larger(load_vector(column + (key + j) * pitch), most[j]);
    }
    V now = larger(larger(most[0], most[1]), larger(most[2], most[3]));
    for (int64_t key = whole; key < keys; ++key) now = larger(load_vector(column + key * pitch), now);

    const V shift = shift_for(now);
    V total = {};
    const auto replace = [&](auto abreast, int64_t key) __attribute__((always_inline)) {
      constexpr int kCount = decltype(abreast)::value;
      V terms[kCount];
      DEVMAT_UNROLL
      for (int j = 0; j < kCount; ++j)
        terms[j] = Math::exp_of_nonpositive(load_vector(column + (key + j) * pitch) - shift);
      DEVMAT_UNROLL
      for (int j = 0; j < kCount; ++j) {
        store_vector(column + (key + j) * pitch, terms[j]);
        total += terms[j];
      }
    };
    for (int64_t key = 0; key < whole; key += kAbreast) replace(std::integral_constant<int, kAbreast>{}, key);
    for (int64_t key = whole; key < keys; ++key) replace(std::integral_constant<int, 1>{}, key);

    const V factor = Math::exp_of_nonpositive(before - shift);
    store_vector(keep + lane, factor);
    store_vector(largest + lane, now);
    store_vector(sum + lane, load_vector(sum + lane) * factor + total);
  }
}

// The sum of each vector's lanes.
DEVMAT_INLINE Vector<float, 4> sum_each(V (&v)[4]) {
  const auto fold = [](V a, V b) __attribute__((always_inline)) { return zip<4, 0>(a, b) + zip<4, 1>(a, b); };
  const V quads = fold(fold(v[0], v[2]), fold(v[1], v[3]));
#if defined(__AVX512F__)
  const auto half = half_of<0>(quads) + half_of<1>(quads);
  return half_of<0>(half) + half_of<1>(half);
#elif defined(__AVX2__)
  return half_of<0>(quads) + half_of<1>(quads);
#else
  return quads;
#endif
}

void row_scores(float* scores, const float* query, const float* keys, int64_t pitch, const int32_t* chosen,
                int64_t count, int64_t size) {
  for (int64_t i = 0; i < count; i += 4) {
    const float* rows[4];
    DEVMAT_UNROLL
    for (int j = 0; j < 4; ++j) rows[j] = keys + chosen[least(i + j, count - 1)] * pitch;
    V sums[4] = {};
    for (int64_t d = 0; d < size; d += kWidth) {
      const V q = load_vector(query + d);
      DEVMAT_UNROLL
      for (int j = 0; j < 4; ++j) sums[j] += q * load_vector(rows[j] + d);
    }
    store(reinterpret_cast<char*>(scores + i), sum_each(sums));
  }
}

float row_softmax(float* scores, int64_t count, float& largest, float& sum) {
  const float here = largest_of(scores, count);
  const float now = here > largest ? here : largest;
  const V shift = shift_for(splat(now));
  const float factor = Math::exp_of_nonpositive(largest - shift)[0];
  V last;
  sum = sum * factor + sum_exponentials<true>(scores, last, scores, count, shift[0]);
  if (count % kWidth != 0) store_vector(scores + count / kWidth * kWidth, last);
  largest = now;
  return factor;
}

void row_product(float* result, float keep, const float* weights, const float* values, int64_t pitch,
                 const int32_t* chosen, int64_t count, int64_t size) {
  int64_t d = 0;
  const auto strips = [&](auto width) __attribute__((always_inline)) {
    constexpr int kVectors = decltype(width)::value;
    for (; d + kVectors * kWidth <= size; d += kVectors * kWidth) {
      V sums[kVectors] = {};
      for (int64_t i = 0; i < count; ++i) {
        const float* row = values + chosen[i] * pitch + d;
        DEVMAT_UNROLL
        for (int j = 0; j < kVectors; ++j) sums[j] += weights[i] * load_vector(row + j * kWidth);
      }
      DEVMAT_UNROLL
      for (int j = 0; j < kVectors; ++j) {
        store_vector(result + d + j * kWidth, load_vector(result + d + j * kWidth) * keep + sums[j]);
      }
    }
  };
  strips(std::integral_constant<int, 8>{});
  strips(std::integral_constant<int, 4>{});
  strips(std::integral_constant<int, 1>{});
}

}  // namespace

constinit const AttentionLoops DEVMAT_ISA::kAttentionLoops = {kWidth,        panel_product, panel_add,   panel_rows,
                                                              panel_softmax, row_scores,    row_softmax, row_product};

}  // namespace devmat::cpu
