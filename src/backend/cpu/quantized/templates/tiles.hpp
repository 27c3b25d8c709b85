#pragma once

#include "backend/cpu/quantized/templates/rounding.hpp"

// The integer micro-kernels: a tile of rows times the 16 outputs of a panel.
//
// AVX2 has no byte product that int8 by int8 cannot overflow, and its int16 one is no faster than float32. So q8_0 uses
// Winograd's inner product there, which trades half the multiplications for additions, exactly:
//   w₀a₀ + w₁a₁ = (w₀ + a₁)(w₁ + a₀) − w₀w₁ − a₀a₁
// The last two terms belong to one operand each, and are what the sums start from.
namespace devmat::cpu::quantized {
namespace {

inline constexpr int kSteps = kGroup / 4;
inline constexpr int64_t kDecodedBytes = 20 << 10;  // of L1, beside a tile's activations and sums

// A group of a panel with nothing left to decode.
template <class V, Scheme kScheme>
struct DecodedGroup {
  using Words = typename V::Words;
  using Floats = typename V::Floats;

  Words words[kScheme.winograd ? 2 * kSteps + 1 : kSteps][V::kVectors];  // Winograd's as in Rounded, then the starts
  Floats factors[kScheme.runs + (kScheme.has_offset ? 1 : 0)][V::kVectors];

  DEVMAT_INLINE Words weights(int step, int v) const { return words[step][v]; }
  DEVMAT_INLINE Floats scale(int run, int v) const { return factors[run][v]; }
  DEVMAT_INLINE Floats offset(int v) const { return factors[kScheme.runs][v]; }

  template <class Stored>
  DEVMAT_INLINE void decode(const Stored& stored) {
    DEVMAT_UNROLL
    for (int v = 0; v < V::kVectors; ++v) {
      Words products = {};
      DEVMAT_UNROLL
      for (int step = 0; step < kSteps; ++step) {
        const Words bytes = stored.weights(step, v);
        if constexpr (kScheme.winograd) {
          words[step][v] = Words(V::even_bytes(bytes));
          words[kSteps + step][v] = Words(V::odd_bytes(bytes));
          products += V::dot_shorts(words[step][v], words[kSteps + step][v]);
        } else {
          words[step][v] = bytes;
        }
      }
      if constexpr (kScheme.winograd) words[2 * kSteps][v] = -products;
      for (int run = 0; run < kScheme.runs; ++run) factors[run][v] = stored.scale(run, v);
      if constexpr (kScheme.has_offset) factors[kScheme.runs][v] = stored.offset(v);
    }
  }
};

template <class V, Scheme kScheme, int kRows>
class Tile {
  using Words = typename V::Words;
  using Floats = typename V::Floats;
  using Rows = const Rounded<kScheme>*;
  static constexpr int kVectors = V::kVectors;

 public:
  template <class Group>
  static DEVMAT_INLINE void add_group(const Group& group, Rows rows, float* totals, int64_t stride) {
    DEVMAT_UNROLL
    for (int run = 0; run < kScheme.runs; ++run) {
      Words sums[kRows][kVectors];
      if constexpr (kScheme.winograd) {
        winograd_sums(group, rows, sums);
      } else {
        byte_sums(group, rows, run, sums);
      }
      Floats scales[kVectors];
      [[maybe_unused]] Floats offsets[kVectors];
      for_vectors([&](int v) DEVMAT_LAMBDA {
        scales[v] = group.scale(run, v);
        if constexpr (kScheme.has_offset) offsets[v] = group.offset(v);
      });
      for_rows([&](int i) DEVMAT_LAMBDA {
        const Floats scale = rows[i].scale - Floats{};
        [[maybe_unused]] const Floats sum = kScheme.has_offset ? rows[i].sum - Floats{} : Floats{};
        for_vectors([&](int v) DEVMAT_LAMBDA {
          const Floats exact = V::to_floats(kScheme.is_signed ? sums[i][v] : V::widen(sums[i][v]));
          char* const at = reinterpret_cast<char*>(totals + i * stride) + v * sizeof(Floats);
          Floats total = V::multiply_add(exact, scales[v] * scale, load<Floats>(at));
          if constexpr (kScheme.has_offset) total = V::multiply_add(offsets[v], sum, total);
          store(at, total);
        });
      });
    }
  }

 private:
  template <class F>
  static DEVMAT_INLINE void for_rows(const F& f) {
    DEVMAT_UNROLL
    for (int i = 0; i < kRows; ++i) f(i);
  }
  template <class F>
  static DEVMAT_INLINE void for_vectors(const F& f) {
    DEVMAT_UNROLL
    for (int v = 0; v < kVectors; ++v) f(v);
  }

  template <class Group>
  static DEVMAT_INLINE void byte_sums(const Group& group, Rows rows, int run, Words (&sums)[kRows][kVectors]) {
    constexpr int kCount = kSteps / kScheme.runs;
    DEVMAT_UNROLL
    for (int step = 0; step < kCount; ++step) {
      Words weights[kVectors];
      for_vectors([&](int v) DEVMAT_LAMBDA { weights[v] = group.weights(run * kCount + step, v); });
      for_rows([&](int i) DEVMAT_LAMBDA {
        const Words a = rows[i].words[run * kCount + step] + Words{};
        const Words start = kScheme.zero != 0 ? rows[i].starts[run] + Words{} : Words{};
        for_vectors([&](int v) DEVMAT_LAMBDA {
          const Words before = step == 0 ? start : sums[i][v];
          sums[i][v] = kScheme.is_signed ? V::dot_signed(before, weights[v], a) : V::dot(before, weights[v], a);
        });
      });
    }
  }

  template <class Group>
  static DEVMAT_INLINE void winograd_sums(const Group& group, Rows rows, Words (&sums)[kRows][kVectors]) {
    for_rows([&](int i) DEVMAT_LAMBDA {
      for_vectors([&](int v) DEVMAT_LAMBDA { sums[i][v] = group.weights(2 * kSteps, v) + rows[i].starts[0]; });
    });
    DEVMAT_UNROLL
    for (int step = 0; step < kSteps; ++step) {
      Words even[kVectors];
      Words odd[kVectors];
      for_vectors([&](int v) DEVMAT_LAMBDA {
        even[v] = group.weights(step, v);
        odd[v] = group.weights(kSteps + step, v);
      });
      for_rows([&](int i) DEVMAT_LAMBDA {
        const Words a_even = rows[i].words[step] + Words{};
        const Words a_odd = rows[i].words[kSteps + step] + Words{};
        for_vectors([&](int v) DEVMAT_LAMBDA { sums[i][v] = V::winograd(sums[i][v], even[v], a_odd, odd[v], a_even); });
      });
    }
  }
};

DEVMAT_INLINE void prefetch_bytes(const char* first, int64_t bytes) {
  for (int64_t at = 0; at < bytes; at += kCacheLine) __builtin_prefetch(first + at);
}

template <class V, int kParts, class F>
DEVMAT_INLINE void for_parts(const F& f) {
  if constexpr (V::kUnrollsParts) {
    DEVMAT_UNROLL
    for (int part = 0; part < kParts; ++part) f(part);
  } else {
    _Pragma("GCC unroll 1") for (int part = 0; part < kParts; ++part) f(part);
  }
}

// All rows are one tile here. The panels are cut into kStreams runs, which advance together.
template <class V, WeightFormat kFormat, bool kOneRow = false>
[[gnu::noinline]] void multiply_direct(const PanelProduct& p) {
  if constexpr (!kOneRow && V::kUnrollsParts) {
    if (p.rows == 1) return multiply_direct<V, kFormat, true>(p);  // a tenth faster without the loop over rows
  }
  constexpr Scheme kScheme = scheme_of<V>(kFormat, false);
  using Stored = StoredGroup<V, kFormat>;
  constexpr int64_t kPartBytes = Stored::kBlockBytes / Stored::kParts;
  constexpr int64_t kLead = Stored::kParts > 1 ? 3 * kStreamLead : kStreamLead;  // a K block's first part reads far in
  const int64_t length = (p.panels + kStreams - 1) / kStreams;
  const int64_t stream_bytes = length * p.panel_bytes;
  const int64_t stride = p.sums_stride;
  const int64_t count = kOneRow ? 1 : p.rows;
  const auto* const rounded = reinterpret_cast<const Rounded<kScheme>*>(p.rounded);
  const auto* const end = rounded + p.groups * count;
  const float* const end_of_sums = p.sums + p.panels * kPanelRows;
  for (int64_t panel = 0; panel < length; ++panel) {
    const char* first_block = p.weights + panel * p.panel_bytes;
    float* const first_sums = p.sums + panel * kPanelRows;
    for (const auto* rows = rounded; rows != end; first_block += Stored::kBlockBytes) {
      for_parts<V, Stored::kParts>([&](int part) DEVMAT_LAMBDA {
        const char* block = first_block;
        for (float* sums = first_sums; sums < end_of_sums; sums += length * kPanelRows, block += stream_bytes) {
          DEVMAT_UNROLL
          for (int64_t at = 0; at < kPartBytes; at += kCacheLine)
            __builtin_prefetch(block + kLead + part * kPartBytes + at);
          // Compilers would hoist the loads of both operands out of these loops, and spill them.
          keep_in_register(rows);
          if (count % 2 != 0) Tile<V, kScheme, 1>::add_group(Stored{block, part}, rows, sums, stride);
          for (int64_t i = count % 2; i < count; i += 2) {
            keep_in_register(block);
            Tile<V, kScheme, 2>::add_group(Stored{block, part}, rows + i, sums + i * stride, stride);
          }
        }
        rows += count;
      });
    }
  }
}

// A tile of `count` rows, up to kRows.
template <class V, Scheme kScheme, int kRows = V::kTileRows>
[[gnu::noinline]] void multiply_tile(const DecodedGroup<V, kScheme>* group, int64_t groups,
                                     const Rounded<kScheme>* rows, int64_t count, float* sums, int64_t stride) {
  if constexpr (kRows > 1) {
    if (count < kRows) return multiply_tile<V, kScheme, kRows - 1>(group, groups, rows, count, sums, stride);
  }
  for (; groups > 0; --groups, ++group, rows += V::kTileRows) {
    keep_in_register(sums);  // the integer sums fill the registers
    Tile<V, kScheme, kRows>::add_group(*group, rows, sums, stride);
  }
}

template <class V, WeightFormat kFormat>
constexpr int kMostDecodedGroups = kDecodedBytes / sizeof(DecodedGroup<V, scheme_of<V>(kFormat, true)>) /
                                   StoredGroup<V, kFormat>::kParts* StoredGroup<V, kFormat>::kParts;

template <class V, WeightFormat kFormat>
void multiply_tiled(const PanelProduct& p) {
  constexpr Scheme kScheme = scheme_of<V>(kFormat, true);
  using Stored = StoredGroup<V, kFormat>;
  alignas(kCacheLine) DecodedGroup<V, kScheme> decoded[kMostDecodedGroups<V, kFormat>];
  const int64_t blocks = p.groups / Stored::kParts;
  const int64_t tiles = (p.rows + V::kTileRows - 1) / V::kTileRows;
  const int64_t bytes = blocks * Stored::kBlockBytes;
  const int64_t share = (bytes / tiles / kCacheLine + 1) * kCacheLine;  // of the next panel, to prefetch for each tile
  for (int64_t panel = 0; panel < p.panels; ++panel) {
    const char* const weights = p.weights + panel * p.panel_bytes;
    for (int64_t block = 0; block < blocks; ++block) {
      for_parts<V, Stored::kParts>([&](int part) DEVMAT_LAMBDA {
        decoded[block * Stored::kParts + part].decode(Stored{weights + block * Stored::kBlockBytes, part});
      });
    }
    const char* const next = panel + 1 < p.panels ? weights + p.panel_bytes : p.next_weights;
    const auto* rows = reinterpret_cast<const Rounded<kScheme>*>(p.rounded);
    float* const sums = p.sums + panel * kPanelRows;
    for (int64_t i = 0, fetched = 0; i < p.rows; i += V::kTileRows, rows += p.groups * V::kTileRows, fetched += share) {
      prefetch_bytes(next + fetched, least(share, bytes - fetched));
      multiply_tile<V, kScheme>(decoded, p.groups, rows, p.rows - i, sums + i * p.sums_stride, p.sums_stride);
    }
  }
}

}  // namespace
}  // namespace devmat::cpu::quantized
