#pragma once

#include "core/dtype.hpp"
#include "core/loop.hpp"

// X(enumerator, name, ABI suffix, ABI value). core/formulas.hpp says what each computes.
#define DEVMAT_UNARY_OPS(X)        \
  X(kNegate, negate, NEGATE, 1)    \
  X(kAbs, abs, ABS, 2)             \
  X(kRelu, relu, RELU, 3)          \
  X(kSqrt, sqrt, SQRT, 4)          \
  X(kExp, exp, EXP, 5)             \
  X(kLog, log, LOG, 6)             \
  X(kTanh, tanh, TANH, 7)          \
  X(kSigmoid, sigmoid, SIGMOID, 8) \
  X(kGelu, gelu, GELU, 9)          \
  X(kGeluTanh, gelu_tanh, GELU_TANH, 10)

#define DEVMAT_BINARY_OPS(X)                \
  X(kAdd, add, ADD, 1)                      \
  X(kSubtract, subtract, SUBTRACT, 2)       \
  X(kMultiply, multiply, MULTIPLY, 3)       \
  X(kDivide, divide, DIVIDE, 4)             \
  X(kPower, power, POWER, 5)                \
  X(kMinimum, minimum, MINIMUM, 6)          \
  X(kMaximum, maximum, MAXIMUM, 7)          \
  X(kEqual, equal, EQUAL, 8)                \
  X(kNotEqual, not_equal, NOT_EQUAL, 9)     \
  X(kLess, less, LESS, 10)                  \
  X(kLessEqual, less_equal, LESS_EQUAL, 11) \
  X(kGreater, greater, GREATER, 12)         \
  X(kGreaterEqual, greater_equal, GREATER_EQUAL, 13)

// From such a list: the enum; to_string(), which is null for a value that is not listed; and visit_op(op, f), which
// calls f with the operation as a std::integral_constant.
#define DEVMAT_OP_ENUMERATOR(id, name, abi, value) id = value,
#define DEVMAT_OP_NAME(id, name, ...) \
  if (op == decltype(op)::id) return #name;
#define DEVMAT_OP_VISIT(id, ...) \
  case decltype(op)::id:         \
    return f(std::integral_constant<decltype(op), decltype(op)::id>{});
#define DEVMAT_DEFINE_OPS(Op, LIST)                       \
  enum class Op : int32_t { LIST(DEVMAT_OP_ENUMERATOR) }; \
  constexpr const char* to_string(Op op) {                \
    LIST(DEVMAT_OP_NAME)                                  \
    return nullptr;                                       \
  }                                                       \
  template <class F>                                      \
  DEVMAT_HOST_DEVICE void visit_op(Op op, F&& f) {        \
    switch (op) { LIST(DEVMAT_OP_VISIT) }                 \
  }

namespace devmat {

DEVMAT_DEFINE_OPS(UnaryOp, DEVMAT_UNARY_OPS)
DEVMAT_DEFINE_OPS(BinaryOp, DEVMAT_BINARY_OPS)

DEVMAT_HOST_DEVICE constexpr bool takes_integers(UnaryOp op) { return op <= UnaryOp::kRelu; }
DEVMAT_HOST_DEVICE constexpr bool is_comparison(BinaryOp op) { return op >= BinaryOp::kEqual; }

// In these commands, an input either is the output, element for element, or does not overlap it.

struct Cast {
  Loop<2> loop;
  DType to;
  DType from;  // another dtype
};

struct Unary {
  Loop<2> loop;
  UnaryOp op;
  DType dtype;
};

// Only float types are divided.
struct Binary {
  Loop<3> loop;
  BinaryOp op;
  DType dtype;      // of the inputs
  uint64_t scalar;  // the element of an input whose data is null, and whose strides are 0; float32 beside a half type

  DEVMAT_HOST_DEVICE const void* input(int operand) const {
    return loop.data[operand] != nullptr ? loop.data[operand] : &scalar;
  }
  DEVMAT_HOST_DEVICE DType input_dtype(int operand) const {
    return loop.data[operand] == nullptr && is_half(dtype) ? DType::kFloat32 : dtype;
  }
  DEVMAT_HOST_DEVICE DType result_dtype() const { return is_comparison(op) ? DType::kBool : dtype; }
};

// Operand 0 = operand 1 ? operand 2 : operand 3.
struct Where {
  Loop<4> loop;
  int32_t item_size;
};

}  // namespace devmat
