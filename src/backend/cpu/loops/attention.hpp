#pragma once

#include <cstdint>

namespace devmat::cpu {

// A panel holds several rows of an attention side by side, one in each lane: its row i is element i of each. So a
// softmax needs no sum across lanes, and the keys and values need no packing.
inline constexpr int kMostPanelVectors = 3;

// A matrix whose elements are each multiplied with a whole row of a panel.
struct Scalars {
  const float* data;
  int64_t row_stride;
  int64_t column_stride;
};

// The softmax is the online one: it takes the scores a block of keys at a time, replaces each by exp(score - largest so
// far), updates the largest and the sum, and gives the factor by which the earlier blocks' results must shrink.
struct AttentionLoops {
  int64_t lanes;

  // c = keep·c + a·b, for panels that are `vectors` wide. `a` is rows×depth. With a null `keep`, c is not read.
  void (*panel_product)(int64_t vectors, float* c, const float* keep, const Scalars& a, int64_t rows, int64_t depth,
                        const float* b);
  // Adds row r of `from` to lane r of the panel's `size` rows; the last row serves for the lanes past it. Minus
  // infinity replaces what was there. These two round `size` up to a multiple of 4.
  void (*panel_add)(int64_t vectors, float* panel, int64_t size, const float* from, int64_t pitch, int64_t rows);
  // The reverse: row r of `to` gets lane r of the panel's `size` rows, times that lane's share.
  void (*panel_rows)(int64_t vectors, const float* panel, int64_t size, const float* shares, float* to, int64_t pitch);
  void (*panel_softmax)(int64_t vectors, float* scores, int64_t keys, float* largest, float* sum, float* keep);

  // For one row, whose `size` is a multiple of the lanes. Key or value i starts `chosen[i] * pitch` into its matrix.
  // `scores` has room for whole vectors.
  void (*row_scores)(float* scores, const float* query, const float* keys, int64_t pitch, const int32_t* chosen,
                     int64_t count, int64_t size);
  float (*row_softmax)(float* scores, int64_t count, float& largest, float& sum);
  void (*row_product)(float* result, float keep, const float* weights, const float* values, int64_t pitch,
                      const int32_t* chosen, int64_t count, int64_t size);
};

namespace portable {
extern const AttentionLoops kAttentionLoops;
}
namespace avx2 {
extern const AttentionLoops kAttentionLoops;
}
namespace avx512 {
extern const AttentionLoops kAttentionLoops;
}

}  // namespace devmat::cpu
