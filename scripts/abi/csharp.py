"""Writes C#'s raw declarations."""

from pathlib import Path

from foreign import NOTICE, callbacks, resolved
from headers import Callback, Interface, Named, Pointer, Struct, Type, Variable

_SCALARS = {
    **{"int8_t": "sbyte", "int16_t": "short", "int32_t": "int", "int64_t": "long", "char": "byte"},
    **{"uint8_t": "byte", "uint16_t": "ushort", "uint32_t": "uint", "uint64_t": "ulong", "size_t": "ulong"},
}
_KEYWORDS = ("base", "checked", "class", "event", "fixed", "in", "is", "lock", "new", "object", "out", "params", "ref")

_TOP = f"""\
// {NOTICE}
using System;
using System.Runtime.InteropServices;

namespace Devmat {{
"""


def _type(type_: Type, interface: Interface) -> str:
    match resolved(type_, interface):
        case Named(name):
            return _SCALARS.get(name, name)
        case Pointer(target):
            return _type(target, interface) + "*"
        case Callback():
            return "IntPtr"


def _variable(variable: Variable, interface: Interface) -> str:
    return f"{_type(variable.type, interface)} {'@' * (variable.name in _KEYWORDS)}{variable.name}"


def _signature(name: str, result: Type, parameters: tuple[Variable, ...], interface: Interface) -> str:
    named = (_variable(Variable(p.name or f"p{i}", p.type), interface) for i, p in enumerate(parameters))
    return f"{_type(result, interface)} {name}({', '.join(named)});\n"


def _struct(struct: Struct, interface: Interface) -> str:
    fields = "".join(f"  public {_variable(field, interface)};\n" for field in struct.fields or ())
    return f"public unsafe struct {struct.name} {{\n{fields}}}\n" if fields else f"public struct {struct.name} {{ }}\n"


def render(interface: Interface, _: Path) -> str:
    parts = [
        _TOP,
        *(_struct(struct, interface) for struct in interface.structs),
        "// For Marshal.GetFunctionPointerForDelegate. Keep the delegate alive while C may call it.\n"
        + "".join(
            f"public unsafe delegate {_signature(name, callback.result, callback.parameters, interface)}"
            for name, callback in callbacks(interface).items()
        ),
        "/// <summary>The C interface, one to one. Strings are UTF-8.</summary>\npublic static unsafe class C {\n"
        + "".join(
            f"  public const {_type(Named(c.type), interface)} {c.name} = {c.value};\n" for c in interface.constants
        ),
        "".join(
            f'  [DllImport("devmat")] public static extern {_signature(f.name, f.result, f.parameters, interface)}'
            for f in interface.functions
        )
        + "}\n",
        "}\n",
    ]
    return "\n".join(parts)
