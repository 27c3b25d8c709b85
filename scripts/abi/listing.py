"""Lists every function and struct for tests/abi/arguments, which calls each with bad values."""

from headers import Interface, Variable, spell

_TOP = "// scripts/abi/generate.py writes this file from the headers.\n"


def _described(variable: Variable) -> str:
    return f'{{"{spell(variable.type)}", "{variable.name}"}}'


def render(interface: Interface) -> str:
    lines = [
        f'FUNCTION({f.name}, "{spell(f.result)}", {", ".join(map(_described, f.parameters))})\n'
        for f in interface.functions
    ]
    lines += [
        f'FIELD({struct.name}, {field.name}, "{spell(field.type)}")\n'
        for struct in interface.structs
        for field in struct.fields or ()
    ]
    return _TOP + "".join(lines)
