#pragma once

#include "core/math/convert.hpp"
#include "core/math/formulas.hpp"

namespace devmat {

// Philox4x32-10, keyed by the seed, turns counter n into four words. They make numbers 4n to 4n + 3 of the sequence,
// or numbers 2n and 2n + 1 in float64. The memory is contiguous. Products are fused by name, so that devices agree.
struct Random {
  void* data;
  int64_t size;
  DType dtype;
  bool normal;
  uint64_t seed;
  uint64_t offset;
  double shift;  // low, or the mean
  double scale;  // high - low, or the deviation
  double most;   // the largest element below high

  DEVMAT_HOST_DEVICE int per_counter() const { return dtype == DType::kFloat64 ? 2 : 4; }
  DEVMAT_HOST_DEVICE uint64_t first_counter() const { return offset / per_counter(); }
  DEVMAT_HOST_DEVICE int64_t counters() const {
    return (static_cast<int64_t>(offset % per_counter()) + size + per_counter() - 1) / per_counter();
  }

  // Stores the elements that come from the words of counter first_counter() + n.
  template <class T>
  DEVMAT_HOST_DEVICE void store(int64_t n, const uint32_t* words) const {
    using Value = Compute<T>;
    constexpr int kCount = 16 / sizeof(Value);
    Value values[kCount];
    for (int i = 0; i < kCount; ++i) {
      if constexpr (kCount == 4) {
        values[i] = static_cast<float>(words[i] >> 8) * 0x1p-24F;
      } else {
        values[i] = static_cast<double>((uint64_t{words[2 * i + 1]} << 32 | words[2 * i]) >> 11) * 0x1p-53;
      }
    }
    if (normal) {
      for (int i = 0; i < kCount; i += 2) box_muller(values[i], values[i + 1]);
    } else {
      for (Value& value : values) value = stretch(value);
    }
    const int64_t first = n * kCount - static_cast<int64_t>(offset % kCount);
    for (int i = 0; i < kCount; ++i) {
      if (first + i >= 0 && first + i < size) static_cast<T*>(data)[first + i] = convert<T>(values[i]);
    }
  }

 private:
  // From [0, 1) to [low, high).
  template <class Value>
  DEVMAT_HOST_DEVICE Value stretch(Value u) const {
    Value value;
    if constexpr (sizeof(Value) == sizeof(float)) {
      value = ::fmaf(u, static_cast<float>(scale), static_cast<float>(shift));
    } else {
      value = ::fma(u, scale, shift);
    }
    return value < static_cast<Value>(most) ? value : static_cast<Value>(most);
  }

  // From two numbers in [0, 1) to two normal ones.
  template <class Value>
  DEVMAT_HOST_DEVICE void box_muller(Value& a, Value& b) const {
    const Value radius = static_cast<Value>(scale) * LibraryMath::sqrt(-2 * LibraryMath::log(1 - a));
    const Value angle = Value(6.283185307179586) * b;
    a = static_cast<Value>(shift) + radius * LibraryMath::cos(angle);
    b = static_cast<Value>(shift) + radius * LibraryMath::sin(angle);
  }
};

}  // namespace devmat
