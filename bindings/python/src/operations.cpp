#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include <cmath>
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

Tensor clip(const Tensor& x, const Operand& low, const Operand& high, const Out& out) {
  const auto bound = [&](nb::handle value, double open) -> std::optional<double> {
    if (value.is_none()) return open;
    const nb::object number = is_tensor(value.ptr()) ? nb::object() : as_number(value);
    return number.is_valid() ? as_double(number, x.dtype()) : std::nullopt;
  };
  const auto least = bound(low, -INFINITY);
  const auto greatest = bound(high, INFINITY);
  if (least && greatest)
    return Call(x.get()).make_or_write(out, devmat_clip, devmat_clip_into, x.get(), *least, *greatest);
  if (high.is_none()) return binary(DEVMAT_BINARY_MAXIMUM, x, low, out);
  return binary(DEVMAT_BINARY_MINIMUM, low.is_none() ? x : binary(DEVMAT_BINARY_MAXIMUM, x, low, {}), high, out);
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

Tensor concatenate(const std::vector<Tensor>& tensors, int32_t axis, const Dim& dim, const Out& out) {
  if (tensors.empty()) fail(DEVMAT_ERROR_INVALID_ARGUMENT, "there are no tensors to join; give at least one");
  std::vector<const devmat_tensor*> handles(tensors.size());
  for (size_t i = 0; i < handles.size(); ++i) handles[i] = tensors[i].get();
  return Call(current_stream(tensors[0].device()))
      .make_or_write(out, devmat_concatenate, devmat_concatenate_into, handles.data(),
                     static_cast<int32_t>(handles.size()), axis_or_dim(axis, dim, 0));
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

  both("clip", clip, "min"_a = nb::none(), "max"_a = nb::none(), nb::kw_only(), out,
       "Each element, limited to the range from min to max. A bound may be a number, a tensor or None.");
  m.def("where", where, "condition"_a, "a"_a, "b"_a, nb::kw_only(), out,
        "a where the bool condition is true, and b elsewhere.");
  m.def("concatenate", concatenate, "tensors"_a, "axis"_a = 0, nb::kw_only(), "dim"_a = nb::none(), out,
        "Join tensors along an axis that they have.");
}

}  // namespace devmat::python
