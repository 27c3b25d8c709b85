#pragma once

#include "backend/cpu/attention/group.hpp"

namespace devmat::cpu::attention {

// Attention a row at a time, with the lanes along it. It suits the few rows of a decoding step, and it never multiplies
// a hidden key's value.
class Rows {
 public:
  static constexpr int64_t kMost = 8;

  // What some of the keys give for one row, in floats: the largest score, the sum of the exponentials, and from
  // kResult on the weighted values.
  enum Field { kLargest, kSum, kResult = 16 };
  static int64_t partial_floats(const Attention& command) { return kResult + padded(command.value_size); }

  Rows(const Attention& command, Arena& arena);

  // Writes the partial results of up to kMost rows over keys [first_key, last_key).
  void attend(const Group& group, int64_t first_row, int64_t rows, int64_t first_key, int64_t last_key,
              float* partials) const;
  // Merges a row's partial results, which are `pitch` apart, into the first, and writes the row.
  static void finish(const Attention& command, const Group& group, int64_t row, float* partials, int64_t parts,
                     int64_t pitch);

 private:
  const Attention& command_;
  float* queries_;
  float* block_;
};

}  // namespace devmat::cpu::attention
