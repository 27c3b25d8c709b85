#pragma once

#include "backend/cpu/loops/vector/simd.hpp"
#include "core/math/accumulator.hpp"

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

template <class T>
T fold_loop(Fold fold, const T* x, int64_t count) {
  return visit_fold(fold, [=](auto which) {
    constexpr Fold kFold = decltype(which)::value;
    return fold_vectors(
        x, count, kFold == Fold::kMin || kFold == Fold::kMax ? x[0] : T(0),
        [](Vec<T> v) { return fold_term<kFold>(v); }, [](auto a, auto b) { return fold_pair<kFold>(a, b); });
  });
}

template <class T>
T scaled_squares_loop(const T* x, int64_t count, T scale) {
  return fold_vectors(
      x, count, T(0), [=](Vec<T> v) { return fold_term<Fold::kSquares>(v * scale); },
      [](auto a, auto b) { return a + b; });
}

}  // namespace
}  // namespace devmat::cpu
