#pragma once

#include "core/dtype.hpp"
#include "core/op_codes.hpp"
#include "core/op_list.hpp"

// core/math/formulas.hpp says what each computes.
namespace devmat {

DEVMAT_DEFINE_OPS(UnaryOp, DEVMAT_UNARY_OPS)
DEVMAT_DEFINE_OPS(BinaryOp, DEVMAT_BINARY_OPS)

DEVMAT_HOST_DEVICE constexpr bool takes_integers(UnaryOp op) {
  return op <= UnaryOp::kRelu || (op >= UnaryOp::kFloor && op <= UnaryOp::kIsfinite);
}
DEVMAT_HOST_DEVICE constexpr bool is_predicate(UnaryOp op) { return op == UnaryOp::kIsnan || op == UnaryOp::kIsfinite; }
DEVMAT_HOST_DEVICE constexpr bool is_comparison(BinaryOp op) {
  return op >= BinaryOp::kEqual && op <= BinaryOp::kGreaterEqual;
}
DEVMAT_HOST_DEVICE constexpr bool is_floor_division(BinaryOp op) {
  return op == BinaryOp::kFloorDivide || op == BinaryOp::kRemainder;
}

}  // namespace devmat
