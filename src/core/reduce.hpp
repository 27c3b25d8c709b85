#pragma once

#include "core/elementwise.hpp"

// X(enumerator, name, ABI suffix, ABI value).
#define DEVMAT_REDUCE_OPS(X)    \
  X(kSum, sum, SUM, 1)          \
  X(kMean, mean, MEAN, 2)       \
  X(kMin, min, MIN, 3)          \
  X(kMax, max, MAX, 4)          \
  X(kArgmin, argmin, ARGMIN, 5) \
  X(kArgmax, argmax, ARGMAX, 6) \
  X(kNorm, norm, NORM, 7)

// The commands that work along axes. None is empty, and no output overlaps an input unless its comment says so.
namespace devmat {

DEVMAT_DEFINE_OPS(ReduceOp, DEVMAT_REDUCE_OPS)

DEVMAT_HOST_DEVICE constexpr bool gives_index(ReduceOp op) {
  return op == ReduceOp::kArgmin || op == ReduceOp::kArgmax;
}

struct Reduce {
  // One step for each result. Operand 0 is the input here, since its layout matters more, and operand 1 the output.
  Loop<2> results;
  // The elements of one result, as offsets from its first. Their order is the one that an index counts.
  Loop<1> elements;
  ReduceOp op;
  DType dtype;
  DType result_dtype;

  // What the elements are combined as: integers are averaged as float64.
  DEVMAT_HOST_DEVICE DType operand_dtype() const { return gives_index(op) ? dtype : result_dtype; }

  // Whether neighbouring results read closer memory than the neighbouring elements of one result do.
  bool runs_across_results() const {
    const auto distance = [](int64_t stride) { return stride < 0 ? -stride : stride; };
    return elements.size() == 1 ||
           distance(results.strides[0][results.ndim - 1]) < distance(elements.strides[0][elements.ndim - 1]);
  }
};

// The output may be the input.
struct Softmax {
  Loop<2> rows;  // the first element of each; the rest follow with stride 1
  int64_t length;
  DType dtype;
  bool log;
};

// Candidates for a top-k have one total order, so the result does not depend on how the search was shared out.
struct Candidate {
  uint64_t key;  // rank_key(), in core/rank.hpp
  int64_t index;

  // Every real candidate precedes it.
  static DEVMAT_HOST_DEVICE Candidate none() { return {0, INT64_MAX}; }

  DEVMAT_HOST_DEVICE bool precedes(const Candidate& other) const {
    return key > other.key || (key == other.key && index < other.index);
  }
};

struct TopK {
  Loop<3> rows;  // the first value, index and input of each; the other inputs follow with stride 1
  int64_t length;
  int64_t k;
  int64_t value_stride;
  int64_t index_stride;
  DType dtype;
  bool smallest;
};

}  // namespace devmat
