#pragma once

#include "backend/cuda/kernels/grid.cuh"
#include "core/dtype.hpp"

namespace devmat::cuda {

// One thread's share of a chunk: kSize * threads elements of a row, which `threads` threads take together. All of a
// thread's loads are issued before any is used, and neighbouring threads touch neighbouring memory.
template <class Stored, int kSize>
class Batch {
 public:
  using Value = Compute<Stored>;
  static constexpr int kWidth = 16 / sizeof(Stored);

  // Whether a row can move in accesses of 16 bytes.
  static DEVMAT_DEVICE bool takes_vectors(const Stored* row, int64_t stride, int64_t length) {
    return stride == 1 && length % kWidth == 0 && reinterpret_cast<uintptr_t>(row) % 16 == 0;
  }
  static DEVMAT_DEVICE int64_t chunks(int64_t length, int threads) { return (length - 1) / (kSize * threads) + 1; }

  DEVMAT_DEVICE Batch(int64_t length, int64_t chunk, int rank, int threads, bool vectors)
      : first_(chunk * kSize * threads + rank * (vectors ? kWidth : 1)), threads_(threads), vectors_(vectors) {
    const int64_t left = length - first_;
    const int span = left <= 0 ? 0 : left < kSize * threads ? static_cast<int>(left) : kSize * threads;
    const int width = vectors ? kWidth : 1;
    count_ = ((span + width * threads - 1) >> lowest_bit(width * threads)) * width;
  }

  // The place in the row of element `slot`. It rises with the slot.
  DEVMAT_DEVICE int64_t first() const { return first_; }
  DEVMAT_DEVICE int offset(int slot) const {
    return vectors_ ? slot / kWidth * kWidth * threads_ + slot % kWidth : slot * threads_;
  }
  DEVMAT_DEVICE bool has(int slot) const { return slot < count_; }

  // Slots past the row's end get `padding`.
  DEVMAT_DEVICE void load(const Stored* row, int64_t stride, Value padding, Value (&values)[kSize]) const {
    const Stored* from = row + first_ * stride;
    if (vectors_) {
      Words words[kSize / kWidth] = {};
      DEVMAT_UNROLL
      for (int i = 0; i < kSize / kWidth; ++i) {
        if (has(i * kWidth)) words[i] = reinterpret_cast<const Words*>(from)[i * threads_];
      }
      DEVMAT_UNROLL
      for (int i = 0; i < kSize / kWidth; ++i) {
        const auto items = bit_cast<Vector<Stored, kWidth>>(words[i]);
        DEVMAT_UNROLL
        for (int j = 0; j < kWidth; ++j) {
          values[i * kWidth + j] = has(i * kWidth) ? static_cast<Value>(items.values[j]) : padding;
        }
      }
    } else {
      const int64_t step = stride * threads_;
      Stored items[kSize] = {};
      DEVMAT_UNROLL
      for (int i = 0; i < kSize; ++i, from += step) {
        if (has(i)) items[i] = *from;
      }
      DEVMAT_UNROLL
      for (int i = 0; i < kSize; ++i) values[i] = has(i) ? static_cast<Value>(items[i]) : padding;
    }
  }

  // Into a row of stride 1.
  DEVMAT_DEVICE void store(Stored* row, const Value (&values)[kSize]) const {
    Stored* to = row + first_;
    if (vectors_) {
      DEVMAT_UNROLL
      for (int i = 0; i < kSize / kWidth; ++i) {
        Vector<Stored, kWidth> items;
        DEVMAT_UNROLL
        for (int j = 0; j < kWidth; ++j) items.values[j] = static_cast<Stored>(values[i * kWidth + j]);
        if (has(i * kWidth)) reinterpret_cast<Words*>(to)[i * threads_] = bit_cast<Words>(items);
      }
    } else {
      DEVMAT_UNROLL
      for (int i = 0; i < kSize; ++i, to += threads_) {
        if (has(i)) *to = static_cast<Stored>(values[i]);
      }
    }
  }

 private:
  // Whole registers, so that nothing has to be unpacked, and so waited for, between two loads.
  using Words = Vector<uint32_t, 4>;

  int64_t first_;
  int count_;    // the slots that lie within the row
  int threads_;  // a power of 2
  bool vectors_;
};

}  // namespace devmat::cuda
