"""Pins what programs compile in and no symbol shows: constants' values, and structs' layouts on 64-bit systems."""

import subprocess
import tempfile
from pathlib import Path

from headers import Callback, Interface, Type, Variable, compiler, spell

Pins = dict[str, str]

_TOP = "# What programs compile in from the headers. scripts/abi/guard.py checks and renews it; see docs/abi.md.\n"


def _without_names(type_: Type) -> Type:
    if not isinstance(type_, Callback):
        return type_
    return Callback(type_.result, tuple(Variable("", parameter.type) for parameter in type_.parameters))


def parse(text: str) -> Pins:
    return dict(line.split(" = ", 1) for line in text.splitlines() if not line.startswith("#"))


def render(pins: Pins) -> str:
    return _TOP + "".join(f"{name} = {value}\n" for name, value in pins.items())


def measure(interface: Interface, include: Path) -> Pins:
    """Asks the C compiler, so that the pins are what a client gets."""
    lines = [(f"{t.name} = {spell(_without_names(t.type))}", "") for t in interface.typedefs]
    lines += [(f"{c.name} = %lld", f", (long long){c.name}") for c in interface.constants]
    for struct in interface.structs:
        if struct.fields is not None:
            lines.append((f"sizeof({struct.name}) = %zu", f", sizeof({struct.name})"))
        for field in struct.fields or ():
            text = f"{struct.name}.{field.name} = %zu: {spell(_without_names(field.type))}"
            lines.append((text, f", offsetof({struct.name}, {field.name})"))
    body = "".join(f'  printf("{text}\\n"{arguments});\n' for text, arguments in lines)
    source = f"#include <devmat/devmat.h>\n#include <stdio.h>\nint main(void) {{\n{body}}}\n"
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "pins")
        subprocess.run([*compiler(), "-I", include, "-xc", "-", "-o", program], input=source, text=True, check=True)
        return parse(subprocess.check_output([program], text=True))


def breaks(pinned: Pins, now: Pins) -> list[str]:
    """The differences that would break a program that was built earlier."""
    found = []
    for name, value in pinned.items():
        may_grow = name == "DEVMAT_ABI_VERSION" or name.startswith("sizeof(")
        if name not in now:
            found.append(f"{name} was removed")
        elif int(now[name]) < int(value) if may_grow else now[name] != value:
            found.append(f"{name} was {value}, and is now {now[name]}")
    for name in now.keys() - pinned.keys():
        size = pinned.get(f"sizeof({name.split('.')[0]})") if "." in name else None
        if size is not None and int(now[name].split(":")[0]) < int(size):
            found.append(f"{name} lies within the {size} bytes that earlier programs pass; add it after them")
    return found


def unpinned(pinned: Pins, now: Pins) -> list[str]:
    return [f"{name} = {value} is not pinned" for name, value in now.items() if pinned.get(name) != value]
