"""What every language's generated file is made from: the families of codes, and the plain operations."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from headers import Function, Interface, spell

NOTICE = "./dev generate writes this file from the C headers."
_SOURCES = (".cpp", ".hpp", ".rs", ".go")


@dataclass(frozen=True)
class Code:
    constant: str  # such as DEVMAT_UNARY_GELU_TANH
    suffix: str  # GELU_TANH
    value: int
    remark: str


def codes(interface: Interface, family: str) -> list[Code]:
    prefix = f"DEVMAT_{family}_"
    members = (c for c in interface.constants if c.name.startswith(prefix) and c.type.startswith("devmat_"))
    return [Code(c.name, c.name.removeprefix(prefix), c.value, c.remark) for c in members]


def camel(name: str, spellings: Iterable[str] = ()) -> str:
    """GELU_TANH as GeluTanh. A word that is in `spellings` is written as it is there."""
    special = {word.lower(): word for word in spellings}
    return "".join(special.get(word, word.capitalize()) for word in name.lower().split("_"))


class Kind(Enum):
    READ = auto()  # a tensor
    WRITTEN = auto()  # a tensor
    NUMBER = auto()
    FLAGS = auto()


_KINDS = {
    "const devmat_tensor*": Kind.READ,
    "devmat_tensor*": Kind.WRITTEN,
    "uint32_t": Kind.FLAGS,
    **dict.fromkeys(("int32_t", "int64_t", "uint64_t", "double"), Kind.NUMBER),
}


@dataclass(frozen=True)
class Argument:
    name: str
    kind: Kind
    type: str  # as C spells it

    @property
    def is_tensor(self) -> bool:
        return self.kind in (Kind.READ, Kind.WRITTEN)


@dataclass(frozen=True)
class Operation:
    """A function of tensors, numbers and flags, then a stream, and then at most one new tensor. None may be NULL."""

    symbol: str  # such as devmat_sort_into
    arguments: tuple[Argument, ...]  # those before the stream
    makes: bool  # a new tensor
    flags: dict[str, str]  # such as {"descending": "DEVMAT_SORT_DESCENDING"}
    summary: str  # the first sentence of its comment

    @property
    def name(self) -> str:
        return self.symbol.removeprefix("devmat_")

    @property
    def base(self) -> str:
        return self.name.removesuffix("_into")

    @property
    def is_into(self) -> bool:
        return self.name != self.base

    @property
    def tensors(self) -> list[Argument]:
        return [argument for argument in self.arguments if argument.is_tensor]


def _plain(function: Function, interface: Interface) -> Operation | None:
    types = [spell(parameter.type) for parameter in function.parameters]
    makes = types[-1:] == ["devmat_tensor**"]
    *types, last = types[: len(types) - makes] or [""]
    computes = spell(function.result) == "devmat_status" and not function.name.startswith("devmat_tensor_")
    if not computes or last != "devmat_stream*" or not set(types) <= _KINDS.keys() or "NULL" in function.comment:
        return None
    arguments = tuple(Argument(p.name, _KINDS[t], t) for p, t in zip(function.parameters, types, strict=False))
    if not any(argument.is_tensor for argument in arguments):
        return None
    prefix = f"{function.name.removesuffix('_into').upper()}_"
    known = (c.name for c in interface.constants if c.name.startswith(prefix) and c.type == "uint32_t")
    flags = {name.removeprefix(prefix).lower(): name for name in known}
    summary = re.split(r"(?<=\.)\s", " ".join(function.comment.split()))[0]
    return Operation(function.name, arguments, makes, flags, summary)


def unwritten(interface: Interface, generated: Path, other: tuple[str, ...] = ()) -> list[Operation]:
    """The plain operations that no source beside `generated` names, except as `name()` in a message.

    `other` lists more generated files.
    """
    sources = (p for p in generated.parent.glob("*") if p.suffix in _SOURCES and p.name not in (generated.name, *other))
    named = {name for path in sources for name in re.findall(r"\bdevmat_\w+\b(?!\(\))", path.read_text())}
    found = (_plain(function, interface) for function in interface.functions if function.name not in named)
    return [operation for operation in found if operation]
