// Matrix products and linear layers.
#include <nanobind/stl/optional.h>

#include <string_view>

#include "module.hpp"
#include "numbers.hpp"
#include "operators.hpp"
#include "packed.hpp"

namespace devmat::python {
namespace {

DEVMAT_ANNOTATION(Activation, "typing.Literal['relu', 'gelu', 'gelu_tanh', 'silu']");
DEVMAT_ANNOTATION(RightOperand, "devmat._core.Tensor | devmat._core.Packed");

devmat_activation activation_of(nb::handle activation) {
  if (activation.is_none()) return DEVMAT_ACTIVATION_NONE;
  const std::string_view name = c_string(activation);
  if (name == "relu") return DEVMAT_ACTIVATION_RELU;
  if (name == "silu") return DEVMAT_ACTIVATION_SILU;
  if (name == "gelu") return DEVMAT_ACTIVATION_GELU;
  if (name == "gelu_tanh") return DEVMAT_ACTIVATION_GELU_TANH;
  fail(DEVMAT_ERROR_INVALID_ARGUMENT, "activation is %R; use 'relu', 'gelu', 'gelu_tanh', 'silu' or None",
       activation.ptr());
}

// Null for a tensor.
const devmat_packed* packed_of(nb::handle operand) {
  if (is_tensor(operand.ptr())) return nullptr;
  if (nb::isinstance<Packed>(operand)) return nb::cast<const Packed&>(operand).get();
  fail(PyExc_TypeError, "expected a Tensor or a Packed, not %s", nb::inst_name(operand).c_str());
}

Tensor matmul(const Operand& a, const Operand& b, const Out& out) {
  const Tensor like = leading(a, b);
  return try_matmul(operand(a, like), operand(b, like), out);
}

Tensor gemm(const Tensor& a, const RightOperand& b, const Tensor& c, double alpha, double beta) {
  if (const devmat_packed* packed = packed_of(b)) {
    Call(current_stream(a.device())).run(devmat_gemm_packed, alpha, a.get(), packed, beta, c.get());
  } else {
    Call(a.get(), handle_of(b.ptr())).run(devmat_gemm, alpha, a.get(), handle_of(b.ptr()), beta, c.get());
  }
  return c;
}

Tensor linear(const Tensor& x, const RightOperand& weight, const std::optional<Tensor>& bias, const Activation& name,
              const Out& out) {
  const devmat_tensor* offset = bias ? bias->get() : nullptr;
  const devmat_activation activation = activation_of(name);
  if (const devmat_packed* packed = packed_of(weight)) {
    return Call(current_stream(x.device()))
        .make_or_write(out, devmat_linear_packed, devmat_linear_packed_into, x.get(), packed, offset, activation);
  }
  const devmat_tensor* plain = handle_of(weight.ptr());
  return Call(x.get(), plain).make_or_write(out, devmat_linear, devmat_linear_into, x.get(), plain, offset, activation);
}

}  // namespace

void bind_products(nb::module_& m) {
  m.def("matmul", matmul, "a"_a, "b"_a, nb::kw_only(), "out"_a = nb::none(),
        "a @ b by NumPy's rules, for float types. Half types accumulate in float32, which `out` may then be.");
  m.def("gemm", gemm, "a"_a, "b"_a, "c"_a, nb::kw_only(), "alpha"_a = 1.0, "beta"_a = 0.0,
        "Set c to alpha * (a @ b) + beta * c, and return it. If beta is 0, c is not read.");
  m.def("linear", linear, "x"_a, "weight"_a, "bias"_a = nb::none(), nb::kw_only(), "activation"_a = nb::none(),
        "out"_a = nb::none(), "activation(x @ weight.T + bias), in one pass.");
}

}  // namespace devmat::python
