"""Writes the C++ wrapper's forwarders, and a function for each code that has no operator."""

from pathlib import Path

from headers import Interface
from operations import NOTICE, Kind, Operation, codes, unwritten

_OPERATORS = "NEGATE ADD SUBTRACT MULTIPLY DIVIDE EQUAL NOT_EQUAL LESS LESS_EQUAL GREATER GREATER_EQUAL"
_NAMES = {"POWER": "pow", **dict.fromkeys(_OPERATORS.split(), "")}
_FORMS = {
    "UNARY": [("const Tensor& x", "x")],
    "BINARY": [
        ("const Tensor& a, const Tensor& b", "a, b"),
        ("const Tensor& a, Scalar b", "a, b"),
        ("Scalar a, const Tensor& b", "a, b"),
    ],
    "REDUCE": [("const Tensor& x, const Axes& axes = {}", "x, axes")],
}


def _forwarder(operation: Operation) -> str:
    parameters = ["const Stream& stream = {}"]
    optional = True
    for argument in reversed(operation.arguments):
        default = " = 0" if argument.kind == Kind.FLAGS else " = -1" if argument.name == "axis" else ""
        optional = optional and bool(default)
        type_ = "const Tensor&" if argument.is_tensor else argument.type
        parameters.insert(0, f"{type_} {argument.name}{default * optional}")
    values = ", ".join([*(a.name + ".handle()" * a.is_tensor for a in operation.arguments), "stream.handle()"])
    made = f"return Tensor::from_call({operation.symbol}, {values})"
    result, body = ("Tensor", made) if operation.makes else ("void", f"check({operation.symbol}({values}))")
    return f"inline {result} {operation.name}({', '.join(parameters)}) {{\n  {body};\n}}\n"


def render(interface: Interface, path: Path) -> str:
    named = [
        "".join(
            f"inline Tensor {name}({parameters}, const Stream& stream = {{}}) "
            f"{{ return {family.lower()}({code.constant}, {values}, stream); }}\n"
            for code in codes(interface, family)
            if (name := _NAMES.get(code.suffix, code.suffix.lower()))
            for parameters, values in forms
        )
        for family, forms in _FORMS.items()
    ]
    parts = [
        f"// {NOTICE}\n// clang-format off\n#pragma once\n",
        '#include "devmat/cpp/elementwise.hpp"\n#include "devmat/cpp/reduce.hpp"\n',
        "namespace devmat {\ninline namespace v1 {\n",
        *named,
        *map(_forwarder, unwritten(interface, path)),
        "}  // namespace v1\n}  // namespace devmat\n",
    ]
    return "\n".join(parts)
