#pragma once

#include "core/commands/reduce.hpp"
#include "core/math/formulas.hpp"

namespace devmat {

// The state of one variance after some of its elements. Blocks are merged by the formula of Chan, Golub and LeVeque.
struct Moments {
  double center;   // near the mean
  double offset;   // the mean minus the center: apart, so that a large mean costs the spread no digits
  double squares;  // the sum of squared distances from the mean
  double count;

  static DEVMAT_HOST_DEVICE Moments none() { return {0, 0, 0, 0}; }

  // From the sums of a block's distances from `center`, and of their squares.
  static DEVMAT_HOST_DEVICE Moments of_block(double center, double distances, double squares, double count) {
    const double offset = distances / count;
    const double excess = distances * offset;
    return {center, offset, squares == INFINITY ? squares : squares < excess ? 0 : squares - excess, count};
  }

  DEVMAT_HOST_DEVICE void merge(ReduceOp /*op*/, const Moments& other) {
    if (count == 0) {
      *this = other;
    } else if (other.count > 0) {
      const double apart = (other.center - center) + (other.offset - offset);
      const double step = apart * (other.count / (count + other.count));
      offset += step;
      squares += other.squares + apart * step * count;
      count += other.count;
    }
  }

  DEVMAT_HOST_DEVICE void store(const Reduce& reduce, int64_t at) const {
    const double variance = squares / (reduce.op >= ReduceOp::kSampleVariance ? count - 1 : count);
    const bool root = reduce.op == ReduceOp::kStdDev || reduce.op == ReduceOp::kSampleStdDev;
    reduce.store(at, root ? ::sqrt(variance) : variance);
  }
};

}  // namespace devmat
