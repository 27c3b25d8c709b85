#pragma once

#include "backend/cpu/loops/vector/folds.hpp"
#include "backend/cpu/loops/vector/math.hpp"
#include "core/math/exponentials.hpp"

namespace devmat::cpu {
namespace {

// It may miss a NaN, which spoils the sum of exponentials anyway.
template <class T>
DEVMAT_INLINE T largest_of(const T* x, int64_t count) {
  return fold_vectors(
      x, count, x[0], [](Vec<T> v) { return v; }, [](auto a, auto b) { return a > b ? a : b; });
}

// The sum of exp(x - shift). If `kKeep`, the terms go to `to`, but those of a last partial vector to `last`.
template <bool kKeep, class T>
DEVMAT_INLINE T sum_exponentials(T* to, Vec<T>& last, const T* x, int64_t count, T shift) {
  constexpr int64_t kBlock = 32 * kLanes<T>;  // summing in two levels keeps the rounding error small
  using Math = VectorMath<T>;
  const int64_t whole = count / kLanes<T> * kLanes<T>;
  last = Vec<T>{};
  if (whole < count) last = Math::exp_of_nonpositive(load_first(x + whole, count - whole, -Math::kInfinity) - shift);
  const auto add = [&](auto abreast, int64_t i, Vec<T>& total) __attribute__((always_inline)) {
    constexpr int kCount = decltype(abreast)::value;
    Vec<T> terms[kCount];
    DEVMAT_UNROLL
    for (int j = 0; j < kCount; ++j) terms[j] = Math::exp_of_nonpositive(load_vector(x + i + j * kLanes<T>) - shift);
    DEVMAT_UNROLL
    for (int j = 0; j < kCount; ++j) {
      if constexpr (kKeep) store_vector(to + i + j * kLanes<T>, terms[j]);
      total += terms[j];
    }
  };
  constexpr int64_t kStep = kAbreast * kLanes<T>;
  Vec<T> sum = last;
  int64_t i = 0;
  while (i + kStep <= whole) {
    Vec<T> block = {};
    for (const int64_t end = least(whole, i + kBlock); i + kStep <= end; i += kStep) {
      add(std::integral_constant<int, kAbreast>{}, i, block);
    }
    sum += block;
  }
  for (; i < whole; i += kLanes<T>) add(std::integral_constant<int, 1>{}, i, sum);
  return fold_lanes(sum, [](auto a, auto b) { return a + b; });
}

template <class T>
Exponentials<T> measure_loop(const T* x, int64_t count) {
  const T largest = largest_of(x, count);
  Vec<T> last;
  return {largest, sum_exponentials<false, T>(nullptr, last, x, count, Exponentials<T>::shift(largest))};
}

template <class T>
void normalise_loop(bool log, T* to, const T* x, int64_t count, Exponentials<T> row) {
  const T normaliser = row.normaliser(log);
  if (log) {
    map_vectors(to, x, count, [=](Vec<T> v) { return v - row.largest - normaliser; });
  } else {
    map_vectors(to, x, count,
                [=](Vec<T> v) { return VectorMath<T>::exp_of_nonpositive(v - row.largest) * normaliser; });
  }
}

template <class T>
void whole_row_loop(bool log, T* to, const T* x, int64_t count) {
  if (log) return normalise_loop(true, to, x, count, measure_loop(x, count));
  Vec<T> last;
  const T normaliser = 1 / sum_exponentials<true>(to, last, x, count, largest_of(x, count));
  const int64_t whole = count / kLanes<T> * kLanes<T>;
  for (int64_t i = 0; i < whole; i += kLanes<T>) store_vector(to + i, load_vector(to + i) * normaliser);
  store_first(to + whole, count - whole, last * normaliser);
}

}  // namespace
}  // namespace devmat::cpu
