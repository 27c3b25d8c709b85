#pragma once

#include "devmat/cpp/tensor.hpp"

namespace devmat {
inline namespace v1 {

inline Tensor cast(const Tensor& t, DType dtype, const Stream& stream = {}) {
  return Tensor::from_call(devmat_tensor_cast, t.handle(), code(dtype), stream.handle());
}
inline void cast_into(const Tensor& t, const Tensor& result, const Stream& stream = {}) {
  check(devmat_tensor_cast_into(t.handle(), result.handle(), stream.handle()));
}

inline Tensor unary(devmat_unary_op op, const Tensor& x, const Stream& stream = {}) {
  return Tensor::from_call(devmat_unary, op, x.handle(), stream.handle());
}
inline void unary_into(devmat_unary_op op, const Tensor& x, const Tensor& result, const Stream& stream = {}) {
  check(devmat_unary_into(op, x.handle(), result.handle(), stream.handle()));
}

inline Tensor binary(devmat_binary_op op, const Tensor& a, const Tensor& b, const Stream& stream = {}) {
  return Tensor::from_call(devmat_binary, op, a.handle(), b.handle(), stream.handle());
}
inline Tensor binary(devmat_binary_op op, const Tensor& a, Scalar b, const Stream& stream = {}) {
  return Tensor::from_call(devmat_binary_scalar, op, a.handle(), b.as(a.dtype()), stream.handle());
}
inline Tensor binary(devmat_binary_op op, Scalar a, const Tensor& b, const Stream& stream = {}) {
  return Tensor::from_call(devmat_scalar_binary, op, a.as(b.dtype()), b.handle(), stream.handle());
}
inline void binary_into(devmat_binary_op op, const Tensor& a, const Tensor& b, const Tensor& result,
                        const Stream& stream = {}) {
  check(devmat_binary_into(op, a.handle(), b.handle(), result.handle(), stream.handle()));
}
inline void binary_into(devmat_binary_op op, const Tensor& a, Scalar b, const Tensor& result,
                        const Stream& stream = {}) {
  check(devmat_binary_scalar_into(op, a.handle(), b.as(a.dtype()), result.handle(), stream.handle()));
}
inline void binary_into(devmat_binary_op op, Scalar a, const Tensor& b, const Tensor& result,
                        const Stream& stream = {}) {
  check(devmat_scalar_binary_into(op, a.as(b.dtype()), b.handle(), result.handle(), stream.handle()));
}

// Operators use the default stream. A comparison gives a bool tensor, and += writes to the left side's memory.
inline Tensor operator-(const Tensor& x) { return unary(DEVMAT_UNARY_NEGATE, x); }

#define DEVMAT_OPERATOR(symbol, OP)                                                                            \
  inline Tensor operator symbol(const Tensor& a, const Tensor& b) { return binary(DEVMAT_BINARY_##OP, a, b); } \
  inline Tensor operator symbol(const Tensor& a, Scalar b) { return binary(DEVMAT_BINARY_##OP, a, b); }        \
  inline Tensor operator symbol(Scalar a, const Tensor& b) { return binary(DEVMAT_BINARY_##OP, a, b); }
#define DEVMAT_ARITHMETIC(symbol, in_place, OP)                              \
  DEVMAT_OPERATOR(symbol, OP)                                                \
  inline const Tensor& operator in_place(const Tensor& a, const Tensor& b) { \
    binary_into(DEVMAT_BINARY_##OP, a, b, a);                                \
    return a;                                                                \
  }                                                                          \
  inline const Tensor& operator in_place(const Tensor& a, Scalar b) {        \
    binary_into(DEVMAT_BINARY_##OP, a, b, a);                                \
    return a;                                                                \
  }
DEVMAT_ARITHMETIC(+, +=, ADD)
DEVMAT_ARITHMETIC(-, -=, SUBTRACT)
DEVMAT_ARITHMETIC(*, *=, MULTIPLY)
DEVMAT_ARITHMETIC(/, /=, DIVIDE)
DEVMAT_OPERATOR(==, EQUAL)
DEVMAT_OPERATOR(!=, NOT_EQUAL)
DEVMAT_OPERATOR(<, LESS)
DEVMAT_OPERATOR(<=, LESS_EQUAL)
DEVMAT_OPERATOR(>, GREATER)
DEVMAT_OPERATOR(>=, GREATER_EQUAL)
#undef DEVMAT_ARITHMETIC
#undef DEVMAT_OPERATOR

}  // namespace v1
}  // namespace devmat
