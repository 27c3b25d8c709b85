#pragma once

#include "core/formulas.hpp"
#include "core/reduce.hpp"

namespace devmat {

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
  static_cast<int64_t*>(top.rows.data[1])[row[1] + place * top.index_stride] = index;
  visit_word(item_size(top.dtype), [&](auto word) {
    using Word = decltype(word);
    static_cast<Word*>(top.rows.data[0])[row[0] + place * top.value_stride] =
        static_cast<const Word*>(top.rows.data[2])[row[2] + index];
  });
}

}  // namespace devmat
