"""Lists every function and struct for tests/abi/arguments, which calls each with bad values."""

from pathlib import Path

from headers import Interface, Variable, spell
from operations import NOTICE


def _described(variable: Variable) -> str:
    return f'{{"{spell(variable.type)}", "{variable.name}"}}'


def render(interface: Interface, _: Path) -> str:
    lines = [
        f'FUNCTION({f.name}, "{spell(f.result)}", {", ".join(map(_described, f.parameters))})\n'
        for f in interface.functions
    ]
    lines += [
        f'FIELD({struct.name}, {field.name}, "{spell(field.type)}")\n'
        for struct in interface.structs
        for field in struct.fields or ()
    ]
    return f"// {NOTICE}\n" + "".join(lines)
