// ./dev generate writes this file from the C headers.
// clang-format off
#pragma once

#include "operations.hpp"

namespace devmat::python {

constexpr Operation kUnary[] = {
    {"negative", DEVMAT_UNARY_NEGATE, "For each element x: -x."},
    {"abs", DEVMAT_UNARY_ABS, "For each element x: the absolute value."},
    {"relu", DEVMAT_UNARY_RELU, "For each element x: max(x, 0)."},
    {"sqrt", DEVMAT_UNARY_SQRT, "For each element x: the square root."},
    {"exp", DEVMAT_UNARY_EXP, "For each element x: the exponential."},
    {"log", DEVMAT_UNARY_LOG, "For each element x: the natural logarithm."},
    {"tanh", DEVMAT_UNARY_TANH, "For each element x: the hyperbolic tangent."},
    {"sigmoid", DEVMAT_UNARY_SIGMOID, "For each element x: 1 / (1 + exp(-x))."},
    {"silu", DEVMAT_UNARY_SILU, "For each element x: x * sigmoid(x)."},
    {"sin", DEVMAT_UNARY_SIN, "For each element x: the sine."},
    {"cos", DEVMAT_UNARY_COS, "For each element x: the cosine."},
    {"floor", DEVMAT_UNARY_FLOOR, "For each element x: the nearest whole number that is not above it."},
    {"ceil", DEVMAT_UNARY_CEIL, "For each element x: the nearest whole number that is not below it."},
    {"round", DEVMAT_UNARY_ROUND, "For each element x: the nearest whole number; a tie goes to the even one."},
    {"sign", DEVMAT_UNARY_SIGN, "For each element x: -1, 0 or 1; NaN stays NaN."},
    {"isnan", DEVMAT_UNARY_ISNAN, "For each element x: whether it is NaN, as bool."},
    {"isfinite", DEVMAT_UNARY_ISFINITE, "For each element x: whether it is neither NaN nor infinite, as bool."},
};

constexpr Operation kBinary[] = {
    {"add", DEVMAT_BINARY_ADD, "For each pair of elements a and b: a + b; of bool, or."},
    {"subtract", DEVMAT_BINARY_SUBTRACT, "For each pair of elements a and b: a - b; not of bool."},
    {"multiply", DEVMAT_BINARY_MULTIPLY, "For each pair of elements a and b: a * b; of bool, and."},
    {"divide", DEVMAT_BINARY_DIVIDE, "For each pair of elements a and b: a / b; integers and bool are divided as float64, and give float64."},
    {"power", DEVMAT_BINARY_POWER, "For each pair of elements a and b: a ** b; not of bool; negative integer exponents in a tensor round toward 0."},
    {"minimum", DEVMAT_BINARY_MINIMUM, "For each pair of elements a and b: the smaller; NaN if either is."},
    {"maximum", DEVMAT_BINARY_MAXIMUM, "For each pair of elements a and b: the larger; NaN if either is."},
    {"equal", DEVMAT_BINARY_EQUAL, "For each pair of elements a and b: a == b."},
    {"not_equal", DEVMAT_BINARY_NOT_EQUAL, "For each pair of elements a and b: a != b."},
    {"less", DEVMAT_BINARY_LESS, "For each pair of elements a and b: a < b."},
    {"less_equal", DEVMAT_BINARY_LESS_EQUAL, "For each pair of elements a and b: a <= b."},
    {"greater", DEVMAT_BINARY_GREATER, "For each pair of elements a and b: a > b."},
    {"greater_equal", DEVMAT_BINARY_GREATER_EQUAL, "For each pair of elements a and b: a >= b."},
    {"floor_divide", DEVMAT_BINARY_FLOOR_DIVIDE, "For each pair of elements a and b: a // b, which rounds down; not of bool; an integer divisor of 0 gives 0."},
    {"remainder", DEVMAT_BINARY_REMAINDER, "For each pair of elements a and b: a % b, with the sign of b; not of bool; an integer divisor of 0 gives 0."},
};

constexpr Operation kReductions[] = {
    {"sum", DEVMAT_REDUCE_SUM, "Over some axes, or all: the sum; signed integers and bool give int64, and unsigned ones uint64."},
    {"mean", DEVMAT_REDUCE_MEAN, "Over some axes, or all: the mean; integers and bool give float64."},
    {"min", DEVMAT_REDUCE_MIN, "Over some axes, or all: the least element."},
    {"max", DEVMAT_REDUCE_MAX, "Over some axes, or all: the greatest element."},
    {"argmin", DEVMAT_REDUCE_ARGMIN, "Over some axes, or all: the first index of the least, as int64, in row-major order of the reduced axes."},
    {"argmax", DEVMAT_REDUCE_ARGMAX, "Over some axes, or all: the first index of the greatest, as int64, in row-major order of the reduced axes."},
    {"prod", DEVMAT_REDUCE_PROD, "Over some axes, or all: the product, in the dtype that a sum would have."},
};

inline void bind_forwarders(const FunctionAndMethod& bind) {
  bind("gather_rows", [](const Tensor& t, const Tensor& indices, const Out& out) {
    return Call(t.get(), indices.get()).make_or_write(out, devmat_gather_rows, devmat_gather_rows_into, t.get(), indices.get());
  }, "indices"_a, nb::kw_only(), "out"_a = nb::none(), "The rows that `indices` names, as NumPy's t[indices].");
  bind("write_rows", [](const Tensor& t, const Tensor& indices, const Tensor& values) {
    return Call(current_stream(t.device())).run(devmat_write_rows, t.get(), indices.get(), values.get());
  }, "indices"_a, "values"_a, "Writes `values` to the rows of `t` that `indices` names, as NumPy's t[indices] = values.");
  bind("add_rows", [](const Tensor& t, const Tensor& indices, const Tensor& values) {
    return Call(current_stream(t.device())).run(devmat_add_rows, t.get(), indices.get(), values.get());
  }, "indices"_a, "values"_a, "Adds `values` to the rows of `t` that `indices` names, as NumPy's add.at(t, indices, values).");
  bind("select_by_mask", [](const Tensor& t, const Tensor& mask) {
    return Call(t.get(), mask.get()).make(devmat_select_by_mask, t.get(), mask.get());
  }, "mask"_a, "The rows where a bool mask is true, as NumPy's t[mask].");
  bind("flatnonzero", [](const Tensor& x) {
    return Call(x.get()).make(devmat_flatnonzero, x.get());
  }, "The int64 indices, in row-major order, of the elements that are not 0.");
  bind("softmax", [](const Tensor& x, int32_t axis, const Dim& dim, const Out& out) {
    return Call(x.get()).make_or_write(out, devmat_softmax, devmat_softmax_into, x.get(), axis_or_dim(axis, dim, -1));
  }, "axis"_a = -1, nb::kw_only(), "dim"_a = nb::none(), "out"_a = nb::none(), "exp(x) / sum(exp(x)) along one axis, for float types.");
  bind("log_softmax", [](const Tensor& x, int32_t axis, const Dim& dim, const Out& out) {
    return Call(x.get()).make_or_write(out, devmat_log_softmax, devmat_log_softmax_into, x.get(), axis_or_dim(axis, dim, -1));
  }, "axis"_a = -1, nb::kw_only(), "dim"_a = nb::none(), "out"_a = nb::none(), "The logarithm of the softmax.");
}

}  // namespace devmat::python
