"""Writes Java's raw declarations, for JNA."""

from pathlib import Path

from foreign import NOTICE, callbacks, open_structs, points_to_const, resolved, target_name
from headers import Callback, Function, Interface, Named, Pointer, Struct, Type

_NUMBERS = {
    **{f"{sign}int{bits}_t": name for sign in ("", "u") for bits, name in ((8, "byte"), (16, "short"), (32, "int"))},
    **{"int64_t": "long", "uint64_t": "long", "size_t": "long", "double": "double"},
}
_KEYWORDS = ("class", "final", "finally", "import", "interface", "native", "new", "package", "this", "transient")

_TOP = f"""\
// {NOTICE}
package devmat;

import com.sun.jna.Callback;
import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.Structure;
import java.nio.Buffer;
import java.util.Map;

/** The C interface, one to one. A result is an array of one element. Keep a callback reachable while C may call it. */
public interface C extends Library {{
  C LIB = Native.load("devmat", C.class, Map.of(OPTION_STRING_ENCODING, "UTF-8"));
"""


def _name(name: str) -> str:
    return name + "_" * (name in _KEYWORDS)


def _value(type_: Type, interface: Interface) -> str:
    """A type that JNA passes as it is."""
    type_ = resolved(type_, interface)
    if isinstance(type_, Named):
        return _NUMBERS.get(type_.name, type_.name)
    return target_name(type_) if target_name(type_) in open_structs(interface) else "Pointer"


def _is_text(type_: Type) -> bool:
    return target_name(type_) == "char" and points_to_const(type_)


def _parameter(type_: Type, callback: str, interface: Interface) -> str:
    type_ = resolved(type_, interface)
    if isinstance(type_, Callback):
        return callback
    if isinstance(type_, Pointer) and isinstance(type_.target, Pointer):
        return "String[]" if type_.target.const and _is_text(type_.target) else "Pointer[]"
    if target_name(type_) in _NUMBERS:
        return _NUMBERS[target_name(type_)] + "[]"
    return "String" if _is_text(type_) else _value(type_, interface)


def _function(function: Function, interface: Interface) -> str:
    parameters = ", ".join(
        f"{_parameter(p.type, f'{function.name}_{p.name}_callback', interface)} {_name(p.name)}"
        for p in function.parameters
    )
    result = "String" if _is_text(function.result) else _value(function.result, interface)
    line = f"  {result} {function.name}({parameters});\n"
    # These are done with the memory when they return, so it may be on Java's heap.
    copies = "_host" in function.name and "Pointer data" in line
    return line + line.replace("Pointer data", "Buffer data") * copies


def _callback(name: str, callback: Callback, interface: Interface) -> str:
    parameters = (f"{_value(p.type, interface)} {_name(p.name) or f'p{i}'}" for i, p in enumerate(callback.parameters))
    method = f"{_value(callback.result, interface)} invoke({', '.join(parameters)});"
    return f"  interface {name} extends Callback {{ {method} }}\n"


def _struct(struct: Struct, interface: Interface) -> str:
    fields = {}
    for field in struct.fields or ():
        callback = f"{struct.name}_{field.name}_callback"
        fields[_name(field.name)] = callback if callback in callbacks(interface) else _value(field.type, interface)
    order = ", ".join(f'"{name}"' for name in fields)
    return (
        f"  @Structure.FieldOrder({{{order}}})\n"
        f"  class {struct.name} extends Structure implements Structure.ByReference {{\n"
        + "".join(f"    public {type_} {name};\n" for name, type_ in fields.items())
        + f"    public {struct.name}() {{ struct_size = size(); }}\n  }}\n"
    )


def render(interface: Interface, _: Path) -> str:
    parts = [
        _TOP,
        "".join(f"  {_value(Named(c.type), interface)} {c.name} = {c.value};\n" for c in interface.constants),
        "".join(_callback(name, callback, interface) for name, callback in callbacks(interface).items()),
        *(_struct(struct, interface) for struct in open_structs(interface).values()),
        "".join(_function(function, interface) for function in interface.functions) + "}\n",
    ]
    return "\n".join(parts)
