"""What the generators of Java, C# and Fortran share."""

from headers import Callback, Interface, Named, Pointer, Struct, Type

NOTICE = "./dev generate writes this file from the headers. The C reference describes each item."


def resolved(type_: Type, interface: Interface) -> Type:
    """The type, with what each typedef stands for."""
    if isinstance(type_, Pointer):
        return Pointer(resolved(type_.target, interface), type_.const)
    if isinstance(type_, Named):
        for typedef in interface.typedefs:
            if typedef.name == type_.name:
                meaning = resolved(typedef.type, interface)
                return Named(meaning.name, type_.const) if isinstance(meaning, Named) else meaning
    return type_


def target_name(type_: Type) -> str:
    """The name of the type that this one points to; empty if there is none."""
    return type_.target.name if isinstance(type_, Pointer) and isinstance(type_.target, Named) else ""


def points_to_const(type_: Type) -> bool:
    return isinstance(type_, Pointer) and not isinstance(type_.target, Callback) and type_.target.const


def open_structs(interface: Interface) -> dict[str, Struct]:
    """Those that are not opaque, by name."""
    return {struct.name: struct for struct in interface.structs if struct.fields is not None}


def callbacks(interface: Interface) -> dict[str, Callback]:
    """Each callback's type, under the name of its function or struct, then that of its parameter or field."""
    owners = [(f.name, f.parameters) for f in interface.functions] + [(s.name, s.fields) for s in interface.structs]
    return {
        f"{owner}_{variable.name}_callback": type_
        for owner, variables in owners
        for variable in variables or ()
        if isinstance(type_ := resolved(variable.type, interface), Callback)
    }
