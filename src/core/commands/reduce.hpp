#pragma once

#include "core/commands/loop.hpp"
#include "core/math/convert.hpp"
#include "core/op_codes.hpp"
#include "core/op_list.hpp"

namespace devmat {

DEVMAT_DEFINE_OPS(ReduceOp, DEVMAT_REDUCE_OPS)

DEVMAT_HOST_DEVICE constexpr bool gives_index(ReduceOp op) {
  return op == ReduceOp::kArgmin || op == ReduceOp::kArgmax;
}

DEVMAT_HOST_DEVICE constexpr bool is_variance(ReduceOp op) {
  return op >= ReduceOp::kVariance && op <= ReduceOp::kSampleStdDev;
}

// The dtype of a sum or a product.
constexpr DType sum_dtype(DType dtype) {
  if (is_float(dtype)) return dtype;
  return dtype >= DType::kUInt8 && dtype <= DType::kUInt64 ? DType::kUInt64 : DType::kInt64;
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

  // Writes one result, from the Work type or from float64.
  template <class Value>
  DEVMAT_HOST_DEVICE void store(int64_t offset, Value value) const {
    visit_dtype(result_dtype, [&](auto item) {
      using Result = decltype(item);
      if constexpr (kIsFloat<Result> == kIsFloat<Value>)
        static_cast<Result*>(results.data[1])[offset] = convert<Result>(value);
    });
  }

  // Whether neighbouring results read closer memory than the neighbouring elements of one result do.
  bool runs_across_results() const {
    const auto distance = [](int64_t stride) { return stride < 0 ? -stride : stride; };
    return elements.size() == 1 ||
           distance(results.strides[0][results.ndim - 1]) < distance(elements.strides[0][elements.ndim - 1]);
  }
};

}  // namespace devmat
