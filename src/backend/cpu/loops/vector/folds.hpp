#pragma once

#include "backend/cpu/loops/loops.hpp"
#include "backend/cpu/loops/vector/simd.hpp"

namespace devmat::cpu {
namespace {

// Several chains hide the latency of an addition. A chain's rounding error grows with its length.
inline constexpr int kChains = 8;
template <class T>
constexpr int64_t kLongestFold = 32 * kChains* kLanes<T>;

// Combines term(vector) over all of x with pair(a, b). `neutral` is an element that changes nothing.
template <class T, class Term, class Pair>
DEVMAT_INLINE T fold_vectors(const T* x, int64_t count, T neutral, const Term& term, const Pair& pair) {
  const int64_t whole = count / kLanes<T> * kLanes<T>;
  Vec<T> folded = term(load_first(x + whole, count - whole, neutral));
  int64_t i = 0;
  if (whole >= kChains * kLanes<T>) {
    Vec<T> chains[kChains];
    for (int c = 0; c < kChains; ++c) chains[c] = term(load_vector(x + c * kLanes<T>));
    for (i = kChains * kLanes<T>; i + kChains * kLanes<T> <= whole; i += kChains * kLanes<T>) {
      DEVMAT_UNROLL
      for (int c = 0; c < kChains; ++c) chains[c] = pair(chains[c], term(load_vector(x + i + c * kLanes<T>)));
    }
    for (int c = 0; c < kChains / 2; ++c) chains[c] = pair(chains[c], chains[c + kChains / 2]);
    folded = pair(folded, pair(pair(chains[0], chains[1]), pair(chains[2], chains[3])));
  }
  for (; i < whole; i += kLanes<T>) folded = pair(folded, term(load_vector(x + i)));
  return fold_lanes(folded, pair);
}

template <Fold kFold, class T>
DEVMAT_INLINE T fold_row(const T* x, int64_t count) {
  const T neutral = kFold == Fold::kMin || kFold == Fold::kMax ? x[0] : T(kFold == Fold::kProduct ? 1 : 0);
  return fold_vectors(
      x, count, neutral, [](Vec<T> v) { return fold_term<kFold>(v); },
      [](auto a, auto b) { return fold_pair<kFold>(a, b); });
}

template <class T>
T fold_loop(Fold fold, const T* x, int64_t count) {
  return visit_fold(fold, [=](auto which) { return fold_row<decltype(which)::value>(x, count); });
}

template <class T>
void fold_rows_loop(Fold fold, T* folded, const T* x, int64_t pitch, int64_t length, int64_t count) {
  visit_fold(fold, [=](auto which) {
    for (int64_t i = 0; i < count; ++i) folded[i] = fold_row<decltype(which)::value>(x + i * pitch, length);
  });
}

template <class T>
void multiply_squares_loop(T* products, const T* x, int64_t count) {
  constexpr int64_t kVectors = kFactors / kLanes<T>;
  for (int64_t square = 0; square < count; ++square, products += kFactors, x += kFactors * kFactors) {
    Vec<T> columns[kVectors];
    DEVMAT_UNROLL
    for (int64_t i = 0; i < kVectors; ++i) columns[i] = load_vector(x + i * kLanes<T>);
    DEVMAT_UNROLL
    for (int64_t row = 1; row < kFactors; ++row) {
      DEVMAT_UNROLL
      for (int64_t i = 0; i < kVectors; ++i) columns[i] *= load_vector(x + row * kFactors + i * kLanes<T>);
    }
    DEVMAT_UNROLL
    for (int64_t i = 0; i < kVectors; ++i) store_vector(products + i * kLanes<T>, columns[i]);
  }
}

template <class T>
void row_deviations_loop(T* sum, T* squares, T center, const T* x, int64_t count) {
  const auto add = [](auto a, auto b) { return a + b; };
  *sum += fold_vectors(
      x, count, center, [=](Vec<T> v) { return v - center; }, add);
  *squares += fold_vectors(
      x, count, center, [=](Vec<T> v) { return fold_term<Fold::kSquares>(v - center); }, add);
}

template <class T>
T scaled_squares_loop(const T* x, int64_t count, T scale) {
  return fold_vectors(
      x, count, T(0), [=](Vec<T> v) { return fold_term<Fold::kSquares>(v * scale); },
      [](auto a, auto b) { return a + b; });
}

}  // namespace
}  // namespace devmat::cpu
