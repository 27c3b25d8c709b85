"""Writes the Rust crate's raw declarations."""

from headers import INTEGERS, Callback, Interface, Named, Pointer, Struct, Type, Variable

_SCALARS = {
    **{name: name[0] + "".join(filter(str.isdigit, name)) for name in INTEGERS},
    **{"void": "c_void", "char": "c_char", "double": "f64", "size_t": "usize"},
}

_TOP = """\
//! The C interface, one to one. The C reference describes each item.
// scripts/abi/generate.py writes this file from the headers.
#![allow(missing_docs, non_camel_case_types)]

use std::ffi::{c_char, c_void};
"""


def _type(type_: Type) -> str:
    match type_:
        case Named():
            return _SCALARS.get(type_.name, type_.name)
        case Pointer():
            const = not isinstance(type_.target, Callback) and type_.target.const
            return f"*{'const' if const else 'mut'} {_type(type_.target)}"
        case Callback():
            return f'Option<unsafe extern "C" fn{_signature(type_.parameters, type_.result)}>'


def _variable(variable: Variable) -> str:
    return f"{variable.name or '_'}: {_type(variable.type)}"


def _signature(parameters: tuple[Variable, ...], result: Type) -> str:
    arrow = "" if result == Named("void") else f" -> {_type(result)}"
    return f"({', '.join(map(_variable, parameters))}){arrow}"


def _struct(struct: Struct) -> str:
    if struct.fields is None:
        return f"#[repr(C)]\n#[derive(Debug)]\npub struct {struct.name} {{ _opaque: [u8; 0] }}\n"
    fields = "".join(f"    pub {_variable(field)},\n" for field in struct.fields)
    return f"#[repr(C)]\n#[derive(Clone, Copy, Debug)]\npub struct {struct.name} {{\n{fields}}}\n"


def render(interface: Interface) -> str:
    parts = [
        _TOP,
        "".join(f"pub type {t.name} = {_type(t.type)};\n" for t in interface.typedefs),
        "".join(f"pub const {c.name}: {_type(Named(c.type))} = {c.value};\n" for c in interface.constants),
        *map(_struct, interface.structs),
        'unsafe extern "C" {\n'
        + "".join(f"    pub fn {f.name}{_signature(f.parameters, f.result)};\n" for f in interface.functions)
        + "}\n",
    ]
    return "\n".join(parts)
