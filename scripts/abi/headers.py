"""Reads the public C headers: `read()` gives what devmat.h declares, in order, with types, values and comments.

The C compiler (CC, or cc) preprocesses, and pycparser parses. Comments come from the source, by line number.
"""

import os
import re
import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from comments import Paragraph, paragraphs
from pycparser import CParser, c_ast  # type: ignore[import-untyped, unused-ignore]

ROOT = Path(__file__).resolve().parents[2]
INCLUDE = ROOT / "include"

INTEGERS = ("size_t", *(f"{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64)))
# With the headers' own names, these are the only types that may cross the interface.
BUILT_IN = ("void", "char", "double", *INTEGERS)


class HeaderError(Exception):
    """A header declares something that the interface's conventions do not allow."""


@dataclass(frozen=True)
class Named:
    """A type of BUILT_IN, a typedef or a struct."""

    name: str
    const: bool = False


@dataclass(frozen=True)
class Pointer:
    target: "Type"
    const: bool = False  # of the pointer itself


@dataclass(frozen=True)
class Callback:
    """A pointer to a function. Its parameters' names may be empty."""

    result: "Type"
    parameters: tuple["Variable", ...]


Type = Named | Pointer | Callback


@dataclass(frozen=True)
class Variable:
    """A parameter or a field."""

    name: str
    type: Type


@dataclass(frozen=True)
class Declaration:
    name: str
    header: str  # such as "tensor.h"
    comment: str  # the one above it, which its neighbours may share


@dataclass(frozen=True)
class Function(Declaration):
    result: Type
    parameters: tuple[Variable, ...]


@dataclass(frozen=True)
class Constant(Declaration):
    value: int
    type: str  # the typedef that it stands under; otherwise uint32_t with a U suffix, and int32_t without
    remark: str  # the comment beside it


@dataclass(frozen=True)
class Struct(Declaration):
    fields: tuple[Variable, ...] | None  # None if it is opaque


@dataclass(frozen=True)
class Typedef(Declaration):
    type: Type


@dataclass(frozen=True)
class Interface:
    headers: dict[str, list[Paragraph]]  # each after those it includes; its first paragraph says what it is for
    functions: list[Function]
    constants: list[Constant]
    structs: list[Struct]
    typedefs: list[Typedef]


def spell(type_: Type, name: str = "") -> str:
    """The C declaration of `name`, or the type alone. DLPack's structs get their `struct`."""
    match type_:
        case Named():
            tag = "" if type_.name in BUILT_IN or type_.name.startswith("devmat_") else "struct "
            return f"{'const ' * type_.const}{tag}{type_.name} {name}".strip()
        case Pointer():
            return f"{spell(type_.target)}*{' const' * type_.const} {name}".strip()
        case Callback():
            return f"{spell(type_.result)} (*{name})({spell_parameters(type_.parameters)})"


def spell_parameters(parameters: tuple[Variable, ...]) -> str:
    return ", ".join(spell(parameter.type, parameter.name) for parameter in parameters) or "void"


def compiler() -> list[str]:
    return shlex.split(os.environ.get("CC", "cc"))


def _type(node: Any) -> Type:
    if isinstance(node, c_ast.PtrDecl):
        if isinstance(node.type, c_ast.FuncDecl):
            return Callback(_type(node.type.type), _parameters(node.type))
        return Pointer(_type(node.type), "const" in node.quals)
    if isinstance(node, c_ast.TypeDecl) and isinstance(node.type, c_ast.Struct):
        return Named(str(node.type.name), "const" in node.quals)
    if isinstance(node, c_ast.TypeDecl) and isinstance(node.type, c_ast.IdentifierType):
        name = " ".join(node.type.names)
        if name in BUILT_IN or name.startswith("devmat_"):
            return Named(name, "const" in node.quals)
    raise HeaderError(f"{node.coord}: use a pointer, a typedef of ours, or one of {', '.join(BUILT_IN)}")


def _parameters(function: Any) -> tuple[Variable, ...]:
    if function.args is None or any(isinstance(node, c_ast.EllipsisParam) for node in function.args.params):
        raise HeaderError(f"{function.coord}: list every parameter, or write (void)")
    variables = (Variable(node.name or "", _type(node.type)) for node in function.args.params)
    return tuple(variable for variable in variables if variable.type != Named("void"))


def _preprocess(include: Path) -> str:
    with tempfile.TemporaryDirectory() as system:
        for name in ("stddef.h", "stdint.h"):
            Path(system, name).touch()
        options = ["-E", "-dD", "-std=c99", "-undef", "-U__GNUC__", "-nostdinc", "-I", system, "-I", str(include)]
        command = [*compiler(), *options, str(include / "devmat" / "devmat.h")]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def _definitions(preprocessed: str) -> Iterator[tuple[str, str, str]]:
    """The header, name and rest of each #define of ours that has a body."""
    header = ""
    for line in preprocessed.splitlines():
        if marker := re.match(r'# \d+ "(.*)"', line):
            header = Path(marker[1]).name
        elif (macro := re.match(r"#define (DEVMAT_\w+)(.*)", line)) and macro[2].strip():
            yield header, macro[1], macro[2]


def _add_constant(interface: Interface, header: str, name: str, rest: str) -> None:
    paragraph = next(p for p in interface.headers[header] if re.search(rf"#\s*define {name}\b", p.code))
    if number := re.fullmatch(r"\(?(-?(?:0|[1-9]\d*|0x[0-9a-fA-F]+))(U?)\)?", rest.strip()):
        above = [t.name for t in interface.typedefs if f" {t.name};" in paragraph.code]
        type_ = above[0] if above else "uint32_t" if number[2] else "int32_t"
        beside = re.search(rf"define {name}\b.*/\* (.*) \*/", paragraph.code)
        remark = beside[1] if beside else ""
        interface.constants.append(Constant(name, header, paragraph.comment, int(number[1], 0), type_, remark))
    else:
        raise HeaderError(f"{header}: {name} is{rest}, but a constant must be a plain integer")


def _add_declaration(interface: Interface, node: Any) -> None:
    header = Path(node.coord.file).name
    comment = [p for p in interface.headers[header] if p.line <= node.coord.line][-1].comment
    inner = node.type.type if isinstance(node.type, c_ast.TypeDecl) else node.type
    if isinstance(inner, c_ast.FuncDecl) and isinstance(node, c_ast.Decl):
        interface.functions.append(Function(node.name, header, comment, _type(inner.type), _parameters(inner)))
    elif isinstance(inner, c_ast.Struct):
        fields = None if inner.decls is None else tuple(Variable(f.name, _type(f.type)) for f in inner.decls)
        if fields is not None or all(struct.name != inner.name for struct in interface.structs):
            interface.structs.append(Struct(inner.name, header, comment, fields))
    else:
        interface.typedefs.append(Typedef(node.name, header, comment, _type(node.type)))


def read(include: Path = INCLUDE) -> Interface:
    preprocessed = _preprocess(include)
    entered = set(re.findall(r'^# \d+ ".*/devmat/(\w+\.h)" 1', preprocessed, re.MULTILINE))
    names = sorted(entered, key=lambda name: preprocessed.rindex(f'/devmat/{name}"'))
    texts = {name: (include / "devmat" / name).read_text() for name in names}
    interface = Interface({name: paragraphs(text) for name, text in texts.items()}, [], [], [], [])
    prelude = "".join(f"typedef int {name};" for name in INTEGERS) + "\n"
    code = re.sub(r"^#(define|undef) .*", "", preprocessed, flags=re.MULTILINE)
    for node in CParser().parse(prelude + code).ext[len(INTEGERS) :]:
        if not isinstance(node, c_ast.Decl | c_ast.Typedef) or isinstance(node.type, c_ast.Enum):
            raise HeaderError(f"{node.coord}: declare only functions, typedefs and structs; a constant is a #define")
        _add_declaration(interface, node)
    for header, name, rest in _definitions(preprocessed):
        _add_constant(interface, header, name, rest)
    return interface
