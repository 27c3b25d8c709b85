#pragma once

#include "core/commands/write_rows.hpp"

namespace devmat {

// target[indices[i]] += values[i], for every i.
struct AddRows {
  WriteRows write;
  DType dtype;
  // The values' numbers, stably sorted by their rows, and those rows. They are null unless the dtype is a half type, or
  // the back end runs the command only with them.
  const int64_t* order;
  const int64_t* sorted_rows;

  template <class T>
  using Sum = std::conditional_t<kIsFloat<T>, double, uint64_t>;

  DEVMAT_HOST_DEVICE bool starts_a_row(int64_t place) const {
    return place == 0 || sorted_rows[place - 1] != sorted_rows[place];
  }

  // Of one element of the values, over the sorted places from `first` that have its row and lie before `end`.
  template <class T>
  DEVMAT_HOST_DEVICE Sum<T> sum_run(int64_t first, int64_t end, int64_t offset) const {
    auto sum = static_cast<Sum<T>>(kIsFloat<T> ? -0.0 : 0.0);
    for (int64_t place = first; place < end && sorted_rows[place] == sorted_rows[first]; ++place) {
      if (!write.in_range(write.index_at(order[place]))) continue;
      sum += convert<Sum<T>>(static_cast<const T*>(write.row.data[1])[order[place] * write.value_stride + offset]);
    }
    return sum;
  }

  template <class T>
  DEVMAT_HOST_DEVICE void add_to_target(int64_t place, int64_t offset, Sum<T> sum) const {
    T& target = static_cast<T*>(write.row.data[0])[sorted_rows[place] * write.target_stride + offset];
    target = convert<T>(convert<Sum<T>>(target) + sum);
  }
};

}  // namespace devmat
