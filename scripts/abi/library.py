"""Writes the library's own parts: the lists of operations, the C entry points and the version script."""

import re
from pathlib import Path

from headers import HeaderError, Interface, spell_parameters
from operations import NOTICE, Kind, Operation, camel, codes, unwritten


def render_codes(interface: Interface, _: Path) -> str:
    parts = [f"// {NOTICE}\n// clang-format off\n#pragma once\n\n// X(enumerator, name, ABI suffix, ABI value).\n"]
    for family in ("UNARY", "BINARY", "REDUCE"):
        rows = [f"  X(k{camel(c.suffix)}, {c.suffix.lower()}, {c.suffix}, {c.value})" for c in codes(interface, family)]
        parts.append(" \\\n".join([f"#define DEVMAT_{family}_OPS(X)", *rows]) + "\n")
    return "\n".join(parts)


def _body(operation: Operation) -> str:
    """It calls src/ops with a bool for each flag, and with the result of an _into form after the stream."""
    values = []
    for argument in operation.arguments[: len(operation.arguments) - operation.is_into]:
        if argument.kind == Kind.FLAGS:
            known = " | ".join(operation.flags.values())
            values += [f"(get_flags({argument.name}, {known}) & {flag}) != 0" for flag in operation.flags.values()]
        else:
            values.append(f'get({argument.name}, "{argument.name}")' if argument.is_tensor else argument.name)
    values.append("get_optional(stream)")
    if operation.is_into:
        values.append(f"get_result({operation.arguments[-1].name})")
    call = f"ops::{operation.base}({', '.join(values)})"
    return f"produce(out, [&] {{ return {call}; }})" if operation.makes else f"guard([&] {{ {call}; }})"


def _declaring_header(operation: Operation, root: Path) -> str:
    for path in sorted((root / "src/ops").glob("*.hpp")):
        if re.search(rf"^(Tensor|void) {operation.base}\(", path.read_text(), re.MULTILINE):
            return f"ops/{path.name}"
    raise HeaderError(f"{operation.symbol}: declare ops::{operation.base}() in src/ops, or define it in capi")


def render_entry_points(interface: Interface, path: Path) -> str:
    operations = unwritten(interface, path)
    parameters = {function.name: spell_parameters(function.parameters) for function in interface.functions}
    includes = sorted({"operations.hpp", *(_declaring_header(op, path.parents[1]) for op in operations)})
    parts = [
        f"// {NOTICE}\n// clang-format off\n" + "".join(f'#include "{name}"\n' for name in includes),
        "using namespace devmat;\nusing namespace devmat::capi;\n",
        *(f"devmat_status {op.symbol}({parameters[op.symbol]}) {{\n  return {_body(op)};\n}}\n" for op in operations),
    ]
    return "\n".join(parts)


def render_version_script(interface: Interface, path: Path) -> str:
    """Earlier versions stay as they are. The one that DEVMAT_ABI_VERSION names gets every other function."""
    newest = next(constant.value for constant in interface.constants if constant.name == "DEVMAT_ABI_VERSION")
    blocks = dict(re.findall(r"^DEVMAT_(\d+) \{(.*?)\}", path.read_text(), re.MULTILINE | re.DOTALL))
    left = {function.name for function in interface.functions}
    parts = [f"/* {NOTICE} It keeps the versions before DEVMAT_ABI_VERSION. */\n"]
    for version in range(1, newest + 1):
        names = left if version == newest else set(re.findall(r"\bdevmat_\w+", blocks.get(str(version), "")))
        left = left - names
        listed = "  global:\n" * bool(names) + "".join(f"    {name};\n" for name in sorted(names))
        end = "  local: *;\n};" if version == 1 else f"}} DEVMAT_{version - 1};"
        parts.append(f"DEVMAT_{version} {{\n{listed}{end}\n")
    return "\n".join(parts)
