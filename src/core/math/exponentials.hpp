#pragma once

#include "core/math/formulas.hpp"

namespace devmat {

// The sum of exp(x) over part of a row, as exp(largest)·sum.
template <class T>
struct Exponentials {
  T largest;
  T sum;

  static DEVMAT_HOST_DEVICE Exponentials none() { return {-T(INFINITY), 0}; }

  // What to subtract from each x. A part that is all -infinity must add 0, not NaN.
  static DEVMAT_HOST_DEVICE T shift(T largest) { return largest == -T(INFINITY) ? 0 : largest; }

  DEVMAT_HOST_DEVICE void merge(const Exponentials& other) {
    const bool rises = other.largest > largest;
    const Exponentials lower = rises ? *this : other;
    if (rises) *this = other;
    sum += lower.sum * LibraryMath::exp(lower.largest - shift(largest));
  }

  // A softmax is exp(x - largest) times this, and a log-softmax (x - largest) minus this.
  DEVMAT_HOST_DEVICE T normaliser(bool log) const { return log ? LibraryMath::log(sum) : 1 / sum; }
};

}  // namespace devmat
