#pragma once

#include "core/commands/loop.hpp"
#include "core/math/formulas.hpp"

namespace devmat {

// Candidates for a top-k have one total order, so the result does not depend on how the search was shared out.
struct Candidate {
  uint64_t key;  // rank_key()
  int64_t index;

  // Every real candidate precedes it.
  static DEVMAT_HOST_DEVICE Candidate none() { return {0, INT64_MAX}; }

  DEVMAT_HOST_DEVICE bool precedes(const Candidate& other) const {
    return key > other.key || (key == other.key && index < other.index);
  }
};

// It is not empty, and no output overlaps the input. A sort has k == length, and null for an output that it leaves out.
struct TopK {
  Loop<3> rows;  // the first value, index and input of each; the other inputs follow with stride 1
  int64_t length;
  int64_t k;
  int64_t value_stride;
  int64_t index_stride;
  DType dtype;
  bool smallest;
};

// A number that is larger for an element that comes earlier in a top-k. T is a Work type. Both zeros have one key, and
// so have all NaNs.
template <class T>
DEVMAT_HOST_DEVICE uint64_t rank_key(T x, bool smallest) {
  uint64_t key = 0;
  if constexpr (std::is_floating_point_v<T>) {
    using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
    constexpr Bits kSign = Bits{1} << (8 * sizeof(T) - 1);
    const auto bits = bit_cast<Bits>(x);
    key = is_nan(x) ? ~Bits{0} : x < 0 ? ~bits : bits | kSign;
  } else {
    key = static_cast<uint64_t>(x) ^ (std::is_signed_v<T> ? uint64_t{1} << 63 : 0);
  }
  return smallest ? ~key : key;
}

// Makes element `index` of a row its result number `place`. `row` is from top.rows.locate().
DEVMAT_HOST_DEVICE void store_ranked(const TopK& top, const int64_t (&row)[3], int64_t place, int64_t index) {
  if (top.rows.data[1] != nullptr) static_cast<int64_t*>(top.rows.data[1])[row[1] + place * top.index_stride] = index;
  if (top.rows.data[0] == nullptr) return;
  visit_word(item_size(top.dtype), [&](auto word) {
    using Word = decltype(word);
    static_cast<Word*>(top.rows.data[0])[row[0] + place * top.value_stride] =
        static_cast<const Word*>(top.rows.data[2])[row[2] + index];
  });
}

}  // namespace devmat
