// Attention, norms and rotary embedding.
#include <nanobind/stl/optional.h>

#include <algorithm>
#include <cmath>

#include "module.hpp"

namespace devmat::python {
namespace {

using OptionalTensor = std::optional<Tensor>;

const devmat_tensor* handle_or_null(const OptionalTensor& t) { return t ? t->get() : nullptr; }

// A tensor as it is; numbers as int64, on the device of `like`.
Tensor integers(nb::handle value, const Tensor& like) {
  if (is_tensor(value.ptr())) return nb::borrow<Tensor>(value);
  if (PyIndex_Check(value.ptr()) != 0 && PySequence_Check(value.ptr()) == 0) {  // a fill, which a graph can record
    const auto number = static_cast<double>(nb::cast<int64_t>(owned(PyNumber_Index(value.ptr()))));
    return nb::borrow<Tensor>(python_function("devmat.creation", "full")(nb::tuple(), number, "dtype"_a = "int64",
                                                                         "device"_a = like.attr("device")));
  }
  return nb::borrow<Tensor>(python_function("devmat.creation", "tensor")(value, "device"_a = like.attr("device")));
}

Tensor attention(const Tensor& q, const Tensor& k, const Tensor& v, bool causal, std::optional<double> scale,
                 const OptionalTensor& mask, const std::optional<Operand>& length, const Out& out) {
  const int64_t size = q.ndim() > 0 ? std::max<int64_t>(q.shape()[q.ndim() - 1], 1) : 1;
  const OptionalTensor lengths = length ? OptionalTensor(integers(*length, q)) : std::nullopt;
  return Call(q.get(), k.get())
      .make_or_write(out, devmat_attention, devmat_attention_into, q.get(), k.get(), v.get(), handle_or_null(mask),
                     handle_or_null(lengths), scale.value_or(1 / std::sqrt(static_cast<double>(size))),
                     causal ? DEVMAT_ATTENTION_CAUSAL : 0U);
}

Tensor rms_norm(const Tensor& x, const OptionalTensor& weight, double eps, const Out& out) {
  return Call(x.get()).make_or_write(out, devmat_rms_norm, devmat_rms_norm_into, x.get(), handle_or_null(weight), eps);
}

Tensor layer_norm(const Tensor& x, const OptionalTensor& weight, const OptionalTensor& bias, double eps,
                  const Out& out) {
  return Call(x.get()).make_or_write(out, devmat_layer_norm, devmat_layer_norm_into, x.get(), handle_or_null(weight),
                                     handle_or_null(bias), eps);
}

Tensor rope(const Tensor& x, const Operand& positions, double base, bool interleaved, const OptionalTensor& factors,
            const Out& out) {
  return Call(x.get()).make_or_write(out, devmat_rope, devmat_rope_into, x.get(), integers(positions, x).get(),
                                     handle_or_null(factors), base, interleaved ? DEVMAT_ROPE_INTERLEAVED : 0U);
}

}  // namespace

void bind_transformer(nb::module_& m) {
  m.def("attention", attention, "q"_a, "k"_a, "v"_a, "causal"_a = true, "scale"_a = nb::none(), "mask"_a = nb::none(),
        "length"_a = nb::none(), nb::kw_only(), "out"_a = nb::none(),
        "softmax(scale * q @ k.T + mask) @ v, for operands of (..., heads, positions, size).\n\n"
        "k and v may have fewer heads, and a half type. Only the first `length` keys count. If `causal`, the queries\n"
        "are the last of those positions, and see no later key. A bool mask hides a key where it is False.");
  m.def("rms_norm", rms_norm, "x"_a, "weight"_a = nb::none(), "eps"_a = 1e-5, nb::kw_only(), "out"_a = nb::none(),
        "x / sqrt(mean(x * x) + eps) * weight, over the last axis.");
  m.def("layer_norm", layer_norm, "x"_a, "weight"_a = nb::none(), "bias"_a = nb::none(), "eps"_a = 1e-5, nb::kw_only(),
        "out"_a = nb::none(), "(x - mean(x)) / sqrt(var(x) + eps) * weight + bias, over the last axis.");
  m.def("rope", rope, "x"_a, "positions"_a, "base"_a = 1e4, "interleaved"_a = false, nb::kw_only(),
        "factors"_a = nb::none(), "out"_a = nb::none(),
        "Rotary embedding: turn pair i of each row by position * base ** (-2i / size) / factors[i] radians.\n\n"
        "`positions` broadcasts to x.shape[:-1]. A pair is elements i and i + size / 2, or if `interleaved`, "
        "neighbours.");
}

}  // namespace devmat::python
