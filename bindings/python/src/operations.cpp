#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <cstring>

#include "generated.hpp"
#include "numbers.hpp"
#include "operators.hpp"

namespace devmat::python {
namespace {

Tensor binary(devmat_binary_op op, nb::handle a, nb::handle b, const Out& out) {
  const Tensor like = leading(a, b);
  Tensor result = try_binary(op, a, b, out);
  return result.is_valid() ? result : operand(like.is(a) ? b : a, like);  // which says what is wrong
}

Tensor reduce(devmat_reduce_op op, const Tensor& x, nb::handle axis, bool keepdims, const Out& out) {
  const Axes axes(axis.is_none() ? nb::tuple() : nb::borrow(axis), x.ndim());
  return Call(x.get()).make_or_write(out, devmat_reduce, devmat_reduce_into, op, x.get(),
                                     axis.is_none() ? nullptr : axes.values, axes.count,
                                     keepdims ? DEVMAT_REDUCE_KEEP_DIMS : 0);
}

Tensor norm(const Tensor& x, const nb::args& order, const Ints& axis, const DTypeLike& dtype, bool keepdims,
            const Out& out) {
  if (!order.empty()) {
    fail(PyExc_TypeError,
         "norm() takes its axis by keyword, as in norm(x, axis=1), since NumPy and PyTorch would read %R as an order; "
         "it is always the 2-norm of the elements",
         order[0].ptr());
  }
  return reduce(DEVMAT_REDUCE_NORM, dtype.is_none() ? x : cast(x, dtype_of(dtype)), axis, keepdims, out);
}

Tensor gelu(const Tensor& x, const nb::str& approximate, const Out& out) {
  const bool with_tanh = strcmp(c_string(approximate), "tanh") == 0;
  if (!with_tanh && strcmp(c_string(approximate), "none") != 0) {
    fail(DEVMAT_ERROR_INVALID_ARGUMENT, "approximate is %R; use 'none' or 'tanh'", approximate.ptr());
  }
  return unary(with_tanh ? DEVMAT_UNARY_GELU_TANH : DEVMAT_UNARY_GELU, x, out);
}

Tensor where(const Tensor& condition, const Operand& a, const Operand& b, const Out& out) {
  Tensor like;
  if (is_tensor(a.ptr()) || is_tensor(b.ptr())) {
    like = leading(a, b);
  } else {  // the two share the dtype that a list of both would have
    like = nb::cast<Tensor>(python_function("devmat._convert", "common_tensor")(a, b, Device{condition.device()}));
  }
  require_holds("where", a, like.dtype());
  require_holds("where", b, like.dtype());
  const Tensor x = operand(a, like);
  const Tensor y = operand(b, like);
  return Call(current_stream(condition.device()))
      .make_or_write(out, devmat_where, devmat_where_into, condition.get(), x.get(), y.get());
}

Tensor concatenate(const std::vector<Tensor>& tensors, int32_t axis, const Out& out) {
  if (tensors.empty()) fail(DEVMAT_ERROR_INVALID_ARGUMENT, "there are no tensors to join; give at least one");
  std::vector<const devmat_tensor*> handles(tensors.size());
  for (size_t i = 0; i < handles.size(); ++i) handles[i] = tensors[i].get();
  return Call(current_stream(tensors[0].device()))
      .make_or_write(out, devmat_concatenate, devmat_concatenate_into, handles.data(),
                     static_cast<int32_t>(handles.size()), axis);
}

using Pair = std::pair<Tensor, Tensor>;

Pair top_k(const Tensor& x, int64_t k, int32_t axis, bool largest, const std::optional<Pair>& out) {
  const uint32_t flags = largest ? 0 : DEVMAT_TOP_K_SMALLEST;
  const Call call(current_stream(x.device()));
  if (out) {
    call.run(devmat_top_k_into, x.get(), k, axis, flags, out->first.get(), out->second.get());
    return *out;
  }
  devmat_tensor* values = nullptr;
  devmat_tensor* indices = nullptr;
  check(call.attempt(devmat_top_k, x.get(), k, axis, flags, call.stream(), &values, &indices));
  return {Tensor::adopt(values), Tensor::adopt(indices)};
}

}  // namespace

void bind_operations(nb::module_& m, TensorClass& tensor) {
  const auto out = ("out"_a = nb::none());
  const FunctionAndMethod both{m, tensor};
  bind_forwarders(both);

  for (const Operation& op : kUnary) {
    both(
        op.name, [&op](const Tensor& x, const Out& result) { return unary(op.code, x, result); }, nb::kw_only(), out,
        op.doc);
  }
  both("gelu", gelu, "approximate"_a = "none", nb::kw_only(), out,
       "The GELU of each element of a float tensor: exact, or with approximate='tanh'.");

  for (const Operation& op : kBinary) {
    m.def(
        op.name, [&op](const Operand& a, const Operand& b, const Out& result) { return binary(op.code, a, b, result); },
        "a"_a, "b"_a, nb::kw_only(), out, op.doc);
  }

  for (const Operation& op : kReductions) {
    const auto function = [&op](const Tensor& x, const Ints& axis, const DTypeLike& dtype, bool keepdims,
                                const Out& result) {
      return reduce(op.code, dtype.is_none() ? x : cast(x, dtype_of(dtype)), axis, keepdims, result);
    };
    both(op.name, function, "axis"_a = nb::none(), nb::kw_only(), "dtype"_a = nb::none(), "keepdims"_a = false, out,
         op.doc);
  }
  both("norm", norm, "order"_a, "axis"_a = nb::none(), "dtype"_a = nb::none(), "keepdims"_a = false, out,
       "The Frobenius norm over some axes, or all, with no overflow on the way.");
  for (const bool all : {false, true}) {
    // By counting, since the least or greatest of no elements is an error.
    const auto function = [=](const Tensor& x, const Ints& axis, bool keepdims, const Out& result) {
      const Tensor marked = all ? binary(DEVMAT_BINARY_EQUAL, x, nb::int_(0), {}) : cast(x, DEVMAT_BOOL);
      const Tensor count = reduce(DEVMAT_REDUCE_SUM, marked, axis, keepdims, {});
      return binary(all ? DEVMAT_BINARY_EQUAL : DEVMAT_BINARY_NOT_EQUAL, count, nb::int_(0), result);
    };
    both(all ? "all" : "any", function, "axis"_a = nb::none(), nb::kw_only(), "keepdims"_a = false, out,
         all ? "Whether no element is 0, over some axes or all."
             : "Whether an element is not 0, over some axes or all.");
  }

  both("top_k", top_k, "k"_a, "axis"_a = -1, nb::kw_only(), "largest"_a = true, out,
       "The k largest (or smallest) elements along an axis, in order, and their indices.");

  m.def("where", where, "condition"_a, "a"_a, "b"_a, nb::kw_only(), out,
        "a where the bool condition is true, and b elsewhere.");
  m.def("concatenate", concatenate, "tensors"_a, "axis"_a = 0, nb::kw_only(), out,
        "Join tensors along an axis that they have.");
}

}  // namespace devmat::python
