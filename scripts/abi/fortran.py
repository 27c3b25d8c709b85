"""Writes Fortran's raw declarations."""

import textwrap
from pathlib import Path

from foreign import NOTICE, callbacks, open_structs, points_to_const, resolved, target_name
from headers import INTEGERS, Callback, Interface, Named, Pointer, Struct, Type, Variable

_NUMBERS = {**{name: f"integer(c_{name.removeprefix('u')})" for name in INTEGERS}, "double": "real(c_double)"}
_ZEROS = {"type(c_ptr)": "c_null_ptr", "type(c_funptr)": "c_null_funptr"}

_TOP = f"""\
! {NOTICE}
!
! The C interface, one to one. Leave out an optional argument to pass NULL, and end a string with c_null_char.
! A constant whose name Fortran cannot tell from a function's or a type's ends in _CONSTANT.
module devmat_c
  use, intrinsic :: iso_c_binding
  implicit none
"""


def _value(type_: Type, interface: Interface) -> str:
    match resolved(type_, interface):
        case Named(name):
            return _NUMBERS[name]
        case Pointer():
            return "type(c_ptr)"
        case Callback():
            return "type(c_funptr)"


def _dummy(parameter: Variable, parameters: list[Variable], interface: Interface) -> str:
    type_, name = resolved(parameter.type, interface), parameter.name
    target = target_name(type_)
    if target in open_structs(interface):
        return f"type({target}), optional{', intent(in)' * points_to_const(type_)} :: {name}"
    if target == "char" and points_to_const(type_):
        element = "character(kind=c_char)"
    elif isinstance(type_, Pointer) and (target in _NUMBERS or isinstance(type_.target, Pointer)):
        element = _value(type_.target, interface)
    else:
        return f"{_value(type_, interface)}, value :: {name}"
    if points_to_const(type_):
        return f"{element}, optional, intent(in) :: {name}(*)"
    # What a function writes is one value, unless the room for it follows or it is all of a file's tensors.
    is_list = any(later.name == "capacity" for later in parameters[parameters.index(parameter) :])
    return f"{element}, optional :: {name}{'(*)' * (is_list or name == 'tensors')}"


def _procedure(name: str, result: Type, given: tuple[Variable, ...], interface: Interface) -> str:
    parameters = [Variable(p.name or f"p{i}", p.type) for i, p in enumerate(given)]
    kind = "subroutine" if result == Named("void") else "function"
    head = f"{kind} {name}({', '.join(p.name for p in parameters)}) bind(c)"
    body = ["import", *(_dummy(p, parameters, interface) for p in parameters)]
    if kind == "function":
        body.append(f"{_value(result, interface)} :: {name}")
    lines = ["    " + " &\n        ".join(textwrap.wrap(head, 110)), *(f"      {line}" for line in body)]
    return "\n".join([*lines, f"    end {kind}\n"])


def _size(struct: Struct, interface: Interface) -> int:
    """On the 64-bit platforms that devmat runs on, where each field is aligned to its size."""
    size = 0
    for field in struct.fields or ():
        width = next((bits // 8 for bits in (8, 16, 32) if f"int{bits}_t" in _value(field.type, interface)), 8)
        size += -size % width + width
    return size + -size % 8


def _struct(struct: Struct, interface: Interface) -> str:
    lines = [f"  type, bind(c) :: {struct.name}"]
    for field in struct.fields or ():
        type_ = _value(field.type, interface)
        start = _size(struct, interface) if field.name == "struct_size" else _ZEROS.get(type_, 0)
        lines.append(f"    {type_} :: {field.name} = {start}")
    return "\n".join([*lines, "  end type\n"])


def render(interface: Interface, _: Path) -> str:
    taken = {function.name for function in interface.functions} | set(open_structs(interface))
    parts = [
        _TOP,
        "".join(
            f"  {_value(Named(c.type), interface)}, parameter :: {c.name}{'_CONSTANT' * (c.name.lower() in taken)}"
            f" = {c.value}\n"
            for c in interface.constants
        ),
        *(_struct(struct, interface) for struct in open_structs(interface).values()),
        "  abstract interface\n"
        + "".join(_procedure(name, c.result, c.parameters, interface) for name, c in callbacks(interface).items())
        + "  end interface\n",
        "  interface\n"
        + "".join(_procedure(f.name, f.result, f.parameters, interface) for f in interface.functions)
        + "  end interface\nend module\n",
    ]
    return "\n".join(parts)
