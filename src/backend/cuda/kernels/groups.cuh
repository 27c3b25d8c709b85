#pragma once

#include "backend/cuda/kernels/grid.cuh"
#include "backend/cuda/kernels/operations.hpp"
#include "core/math/convert.hpp"

// These kernels wait for memory, so they switch on the dtype and the operation as they run, and are compiled only for
// the four Work types.
#define DEVMAT_FLOAT_WORK_TYPES(X) X(float, float32) X(double, float64)
#define DEVMAT_WORK_TYPES(X) DEVMAT_FLOAT_WORK_TYPES(X) X(int64_t, int64) X(uint64_t, uint64)

namespace devmat::cuda {

// Up to kGroup elements of a loop.
template <int N>
struct Group {
  int64_t offsets[N];
  int64_t first;  // its place in the walk
  int count;

  DEVMAT_DEVICE Group(const Loop<N>& loop, int64_t index) {
    const int64_t length = loop.shape[loop.ndim - 1];
    const int64_t per_row = (length + kGroup - 1) / kGroup;
    const int64_t row = loop.ndim == 1 ? 0 : index / per_row;
    const int64_t column = (index - row * per_row) * kGroup;
    first = row * length + column;
    count = length - column < kGroup ? static_cast<int>(length - column) : kGroup;
    loop.locate(first, offsets);
  }
};

// Where a group of one operand lies.
struct Place {
  const void* data;
  int64_t offset;
  int64_t stride;
  int count;

  template <class T>
  DEVMAT_DEVICE T* start() const {
    return static_cast<T*>(const_cast<void*>(data)) + offset;
  }
  template <class T>
  DEVMAT_DEVICE bool is_vector() const {
    return stride == 1 && count == kGroup && reinterpret_cast<uintptr_t>(start<T>()) % alignof(Vector<T, kGroup>) == 0;
  }
};

template <int N>
DEVMAT_DEVICE Place place_of(const Loop<N>& loop, const Group<N>& group, int operand) {
  return {loop.data[operand], group.offsets[operand], loop.strides[operand][loop.ndim - 1], group.count};
}

// A short group is padded with its first element.
template <class T>
DEVMAT_DEVICE Vector<T, kGroup> load_items(const Place& place) {
  const T* from = place.start<T>();
  if (place.is_vector<T>()) return *reinterpret_cast<const Vector<T, kGroup>*>(from);
  Vector<T, kGroup> items;
  DEVMAT_UNROLL
  for (int i = 0; i < kGroup; ++i) items.values[i] = from[i < place.count ? i * place.stride : 0];
  return items;
}

template <class T>
DEVMAT_DEVICE void store_items(const Place& place, const Vector<T, kGroup>& items) {
  T* to = place.start<T>();
  if (place.is_vector<T>()) {
    *reinterpret_cast<Vector<T, kGroup>*>(to) = items;
    return;
  }
  DEVMAT_UNROLL
  for (int i = 0; i < kGroup; ++i) {
    if (i < place.count) to[i * place.stride] = items.values[i];
  }
}

template <class To, class From>
DEVMAT_DEVICE Vector<To, kGroup> convert_items(const Vector<From, kGroup>& items) {
  Vector<To, kGroup> converted;
  DEVMAT_UNROLL
  for (int i = 0; i < kGroup; ++i) converted.values[i] = convert<To>(items.values[i]);
  return converted;
}

// Which dtypes a kernel meets besides those that are worked in its own type.
enum class Also { kNone, kIntegers, kFloats, kAll };

template <class T, Also kAlso, class Stored>
inline constexpr bool kMeets = std::is_same_v<Work<Stored>, T> || kAlso == Also::kAll ||
                               kAlso == (kIsFloat<Stored> ? Also::kFloats : Also::kIntegers);

template <class T, Also kAlso = Also::kNone>
DEVMAT_DEVICE Vector<T, kGroup> load_group(const Place& place, DType dtype) {
  Vector<T, kGroup> group = {};
  visit_dtype(dtype, [&](auto item) {
    using Stored = decltype(item);
    if constexpr (kMeets<T, kAlso, Stored>) group = convert_items<T>(load_items<Stored>(place));
  });
  return group;
}

template <Also kAlso = Also::kNone, class T>
DEVMAT_DEVICE void store_group(const Place& place, DType dtype, const Vector<T, kGroup>& group) {
  visit_dtype(dtype, [&](auto item) {
    using Stored = decltype(item);
    if constexpr (kMeets<T, kAlso, Stored>) store_items(place, convert_items<Stored>(group));
  });
}

// Calls f(group) for this thread's share of the loop.
template <int N, class F>
DEVMAT_DEVICE void for_each_group(const Loop<N>& loop, const F& f) {
  const int64_t groups = group_count(loop);
  for (int64_t index = thread_index(); index < groups; index += thread_count()) f(Group<N>(loop, index));
}

}  // namespace devmat::cuda
