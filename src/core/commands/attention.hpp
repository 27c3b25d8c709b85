#pragma once

#include "core/commands/loop.hpp"
#include "core/math/convert.hpp"

namespace devmat {

// softmax(scale·q·kᵀ + mask)·v, in float32. The output is not empty and overlaps no input, and there is a key. Each
// row of the output, q, k and v has stride 1.
//
// The query heads of a group share one head of keys and values. Their rows are numbered query by query, so that a later
// row never sees fewer keys. A key that a row does not see has no effect on it, whatever it and its value hold.
struct Attention {
  enum Operand { kOutput, kQuery, kKey, kValue, kMask, kLength, kOperands };
  using Offsets = int64_t[kOperands];

  struct RowStrides {
    int64_t head;  // within a group
    int64_t query;
  };

  Loop<kOperands> groups;  // where each starts; the mask and the length may be null
  int64_t group_size;
  int64_t queries;
  int64_t keys;
  int64_t size;
  int64_t value_size;
  RowStrides output;
  RowStrides query;
  RowStrides mask;
  int64_t key_stride;
  int64_t value_stride;
  int64_t mask_stride;  // from one key to the next
  float scale;
  DType dtype;       // of q and the output
  DType key_dtype;   // of k and v
  DType mask_dtype;  // bool, or that of q
  DType length_dtype;
  bool causal;

  DEVMAT_HOST_DEVICE int64_t rows() const { return queries * group_size; }
  DEVMAT_HOST_DEVICE int64_t offset(const RowStrides& strides, int64_t row) const {
    return row % group_size * strides.head + row / group_size * strides.query;
  }
  DEVMAT_HOST_DEVICE bool has(Operand operand) const { return groups.data[operand] != nullptr; }

  DEVMAT_HOST_DEVICE int64_t length(const Offsets& at) const {
    return has(kLength) ? integer_at(groups.data[kLength], length_dtype, at[kLength]) : keys;
  }
  DEVMAT_HOST_DEVICE bool in_range(int64_t length) const { return length >= 0 && length <= keys; }
  // How many of the first keys a row may see. The queries are the last positions of the length.
  DEVMAT_HOST_DEVICE int64_t reach(int64_t row, int64_t length) const {
    const int64_t count = causal ? length - queries + row / group_size + 1 : length;
    return count > 0 ? count : 0;
  }

  // What an element of the mask adds to a score. Minus infinity hides the key.
  template <class T>
  static DEVMAT_HOST_DEVICE float bias(T element) {
    if constexpr (std::is_same_v<T, Bool>) {
      return static_cast<bool>(element) ? 0 : -std::numeric_limits<float>::infinity();
    } else {
      return static_cast<float>(element);
    }
  }
  // Calls f(the mask's first element, as a pointer of its type).
  template <class F>
  DEVMAT_HOST_DEVICE auto visit_mask(const F& f) const {
    const void* data = groups.data[kMask];
    switch (mask_dtype) {
      case DType::kBool: return f(static_cast<const Bool*>(data));
      case DType::kFloat16: return f(static_cast<const Float16*>(data));
      case DType::kBFloat16: return f(static_cast<const BFloat16*>(data));
      default: return f(static_cast<const float*>(data));
    }
  }
};

}  // namespace devmat
