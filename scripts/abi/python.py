"""Writes the Python extension's tables and forwarders, and the module that exports them."""

import json
import runpy
from pathlib import Path

from headers import ROOT, Interface
from operations import NOTICE, Code, Kind, Operation, codes, unwritten

EXTENSION = "bindings/python/src/generated.hpp"

# Those with no name take more arguments than their family does, and are bound by hand.
_BY_HAND = "GELU GELU_TANH NORM VARIANCE STD_DEV SAMPLE_VARIANCE SAMPLE_STD_DEV"
_NAMES = {"NEGATE": "negative", **dict.fromkeys(_BY_HAND.split(), "")}
_TABLES = {
    "UNARY": ("kUnary", "For each element x"),
    "BINARY": ("kBinary", "For each pair of elements a and b"),
    "REDUCE": ("kReductions", "Over some axes, or all"),
}


def _named(interface: Interface, family: str) -> dict[str, Code]:
    return {name: c for c in codes(interface, family) if (name := _NAMES.get(c.suffix, c.suffix.lower()))}


def _table(interface: Interface, family: str) -> str:
    table, subject = _TABLES[family]
    rows = "".join(
        f'    {{"{name}", {code.constant}, {json.dumps(f"{subject}: {code.remark or name}.")}}},\n'
        for name, code in _named(interface, family).items()
    )
    return f"constexpr Operation {table}[] = {{\n{rows}}};\n"


def _forwarder(operation: Operation, has_into: bool) -> str:
    """Its first tensor is `x`, or `self`. An axis may also be given as `dim`, and each flag is a keyword."""
    first = operation.tensors[0]
    plain = [a for a in operation.arguments if a != first and a.kind != Kind.FLAGS]
    parameters = [f"{'const Tensor&' if a.is_tensor else a.type} {a.name}" for a in (first, *plain)]
    labels = [f'"{a.name}"_a' for a in plain]
    keywords = [(f"bool {flag}", f'"{flag}"_a = false') for flag in operation.flags]
    values = {a.name: a.name + ".get()" * a.is_tensor for a in operation.arguments}
    if "flags" in values:
        values["flags"] = " | ".join(f"({flag} ? {constant} : 0)" for flag, constant in operation.flags.items())
    if plain and plain[-1].name == "axis":
        labels[-1] += " = -1"
        keywords.append(("const Dim& dim", '"dim"_a = nb::none()'))
        values["axis"] = "axis_or_dim(axis, dim, -1)"
    if has_into:
        keywords.append(("const Out& out", '"out"_a = nb::none()'))
        method = f"make_or_write(out, {operation.symbol}, {operation.symbol}_into"
    else:
        method = f"{'make' if operation.makes else 'run'}({operation.symbol}"
    few = ", ".join(values[tensor.name] for tensor in operation.tensors)
    call = f"Call({few if len(operation.tensors) <= 2 else f'current_stream({first.name}.device())'})"
    parameters += [parameter for parameter, _ in keywords]
    labels += ["nb::kw_only()"] * bool(keywords) + [label for _, label in keywords]
    return (
        f'  bind("{operation.name}", []({", ".join(parameters)}) {{\n'
        f"    return {call}.{method}, {', '.join(values.values())});\n"
        f"  }}, {', '.join([*labels, json.dumps(operation.summary)])});\n"
    )


def render_extension(interface: Interface, path: Path) -> str:
    operations = unwritten(interface, path)
    intos = {operation.base for operation in operations if operation.is_into}
    forwarders = "".join(_forwarder(op, op.name in intos) for op in operations if not op.is_into)
    parts = [
        f'// {NOTICE}\n// clang-format off\n#pragma once\n\n#include "operations.hpp"\n',
        "namespace devmat::python {\n",
        *(_table(interface, family) for family in _TABLES),
        f"inline void bind_forwarders(const FunctionAndMethod& bind) {{\n{forwarders}}}\n",
        "}  // namespace devmat::python\n",
    ]
    return "\n".join(parts)


def render_exports(interface: Interface, path: Path) -> str:
    names = [name for family in _TABLES for name in _named(interface, family)]
    names += [op.name for op in unwritten(interface, path.parents[3] / EXTENSION) if not op.is_into]
    lines = "".join(f"    {name} as {name},\n" for name in sorted(names))
    return f'"""{NOTICE}"""\n\nfrom devmat._core import (\n{lines})\n'


def render_porting_page(_: Interface, __: Path) -> str:
    """The page as it is, with its last table from the one that the package's errors use."""
    ways = runpy.run_path(str(ROOT / "bindings/python/devmat/_torch_names.py"))["WAYS"]
    head = "| Instead of | Use |\n|---|---|\n"
    rows = [
        f"| {', '.join(f'`{owner}.{name}`' for name in names.split())} | {way} |\n"
        for owner, table in ways.items()
        for names, way in table.items()
    ]
    return (ROOT / "docs/porting.md").read_text().partition(head)[0] + head + "".join(rows)
