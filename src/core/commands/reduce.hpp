#pragma once

#include "core/commands/loop.hpp"
#include "core/dtype.hpp"
#include "core/op_codes.hpp"
#include "core/op_list.hpp"

namespace devmat {

DEVMAT_DEFINE_OPS(ReduceOp, DEVMAT_REDUCE_OPS)

DEVMAT_HOST_DEVICE constexpr bool gives_index(ReduceOp op) {
  return op == ReduceOp::kArgmin || op == ReduceOp::kArgmax;
}

// It is not empty, and the output does not overlap the input.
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

}  // namespace devmat
