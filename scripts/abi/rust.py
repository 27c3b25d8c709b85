"""Writes the Rust crate's raw declarations, and its enums and forwarders."""

from pathlib import Path

from headers import INTEGERS, Callback, Interface, Named, Pointer, Struct, Type, Variable
from operations import NOTICE, Kind, Operation, camel, codes, unwritten

_SCALARS = {
    **{name: name[0] + "".join(filter(str.isdigit, name)) for name in INTEGERS},
    **{"void": "c_void", "char": "c_char", "double": "f64", "size_t": "usize"},
}

_SPELLINGS = ("ArgMin", "ArgMax", "IsNan", "IsFinite")
_FAMILIES = {
    "UNARY": "A function of one element.",
    "BINARY": "A function of two elements. Comparisons give bool.",
    "REDUCE": "A way to turn many elements into one.",
    "ACTIVATION": "The function that a linear layer applies to its result.",
}

_TOP = f"""\
//! The C interface, one to one. The C reference describes each item.
// {NOTICE}
#![allow(missing_docs, non_camel_case_types)]

use std::ffi::{{c_char, c_void}};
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


def render_declarations(interface: Interface, _: Path) -> str:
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


def _enum(interface: Interface, family: str) -> str:
    rows = "".join(f"        {camel(c.suffix, _SPELLINGS)} = {c.constant},\n" for c in codes(interface, family))
    return f"codes! {{\n    /// {_FAMILIES[family]}\n    {camel(family)} {{\n{rows}    }}\n}}\n"


def _method(operation: Operation) -> str:
    first = operation.tensors[0]
    parameters, values, uses = ["&self"], [], []
    for argument in operation.arguments:
        name = "self" if argument == first else argument.name
        if argument.kind == Kind.FLAGS:
            parameters += [f"{flag}: bool" for flag in operation.flags]
            bits = (f"crate::ffi::flag({flag}, crate::sys::{bit})" for flag, bit in operation.flags.items())
            values.append(" | ".join(bits))
        elif argument.is_tensor:
            parameters += [f"{name}: &Self"] * (argument != first)
            values.append(f"{name}.as_raw()")
            uses.append(f"{name}.{'read' if argument.kind == Kind.READ else 'written'}()")
        else:
            parameters.append(f"{name}: {_SCALARS[argument.type]}")
            values.append(name)
    summary = operation.summary.replace(f"`{first.name}`", "`self`").replace("[", r"\[").replace("]", r"\]")
    comment = f"[`Tensor::{operation.base}`] into an existing tensor." if operation.is_into else summary
    result, macro = ("Self", "produce") if operation.makes else ("()", "run")
    return (
        f"    /// {comment}\n"
        f"    pub fn {operation.name}({', '.join(parameters)}, stream: Option<&Stream>) -> Result<{result}> {{\n"
        f"        {macro}!([{', '.join(uses)}], stream, {operation.symbol}({', '.join(values)}))\n    }}\n"
    )


def render_wrappers(interface: Interface, path: Path) -> str:
    methods = "\n".join(map(_method, unwritten(interface, path, other=("sys.rs",))))
    parts = [
        f"// {NOTICE}\n#![allow(clippy::too_many_arguments)]\n",
        "use crate::claim::{produce, run};\nuse crate::ffi::codes;\nuse crate::{Result, Stream, Tensor};\n",
        *(_enum(interface, family) for family in _FAMILIES),
        f"/// The C reference describes these in full.\nimpl Tensor {{\n{methods}}}\n",
    ]
    return "\n".join(parts)
