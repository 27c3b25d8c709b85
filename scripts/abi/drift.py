"""Fails if a declaration or constant that was written by hand in another language differs from the headers.

A signature is compared as the machine sees it: each value is a 32-bit or 64-bit integer, a double or a pointer.
"""

import ctypes
import re
import runpy
import sys
from collections.abc import Iterator
from pathlib import Path

import headers
from headers import ROOT, Interface, Named, Type

Signatures = dict[str, list[str]]  # the result, then the parameters
CTYPES = "examples/ctypes/multiply.py"
# Go takes its declarations and values from the headers through cgo, so it can only lack a constant.
GO_FAMILIES = ("ERROR", "LAYER", "STREAM")


def c_kind(type_: Type, interface: Interface) -> str:
    if not isinstance(type_, Named):
        return "pointer"
    if alias := next((typedef for typedef in interface.typedefs if typedef.name == type_.name), None):
        return c_kind(alias.type, interface)
    return "int64" if type_.name == "size_t" else type_.name.removeprefix("u").removesuffix("_t")


def ctypes_kind(type_: type | None) -> str:
    if type_ is None:
        return "void"
    code = getattr(type_, "_type_", None)
    if code in ("i", "I", "l", "L", "q", "Q"):
        return f"int{8 * ctypes.sizeof(type_)}"
    return "double" if code == "d" else "pointer"


def ctypes_signatures(path: Path) -> Signatures:
    table = runpy.run_path(str(path))["SIGNATURES"]
    return {name: [ctypes_kind(type_) for type_ in types] for name, types in table.items()}


def drifts(root: Path, interface: Interface) -> Iterator[str]:
    values = {constant.name: constant.value for constant in interface.constants}
    declared = {
        function.name: [c_kind(t, interface) for t in (function.result, *(p.type for p in function.parameters))]
        for function in interface.functions
    }
    text = (root / CTYPES).read_text()
    signatures = ctypes_signatures(root / CTYPES)
    for name in sorted(set(re.findall(r"\bdevmat_\w+", text))):
        if name not in declared or signatures.get(name) != declared[name]:
            yield f"{CTYPES}: {name} is {signatures.get(name)}, but the headers say {declared.get(name)}"
    for name, value in re.findall(r"\b(DEVMAT_\w+) = (-?\d+)", text):
        if values.get(name) != int(value):
            yield f"{CTYPES}: {name} is {value}, but the headers say {values.get(name)}"
    go = "".join(path.read_text() for path in (root / "bindings" / "go").glob("*.go"))
    for constant in interface.constants:
        wanted = constant.type == "devmat_dtype" or constant.name.split("_")[1] in GO_FAMILIES
        if wanted and not re.search(rf"\bC\.{constant.name}\b", go):
            yield f"bindings/go lacks {constant.name}"


if __name__ == "__main__":
    sys.exit("\n".join(drifts(ROOT, headers.read())) or None)
