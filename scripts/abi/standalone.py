"""Compiles each public header alone, with GCC and Clang: the C headers as C99 and as C++17, the wrapper's as C++17."""

import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from headers import Interface

_COMPILERS = ("gcc", "clang")
_OPTIONS = ["-fsyntax-only", "-Werror", "-Wall", "-Wextra", "-pedantic", "-Wshadow", "-Wconversion", "-Wundef"]
_LANGUAGES = {"c": ["-std=c99", "-Wstrict-prototypes"], "c++": ["-std=c++17"]}
_ADAPTER = "mpi.h"  # the only header that devmat.h leaves out


def _mpi_options() -> list[str] | None:
    if shutil.which("mpicc") is None:
        return None
    words = subprocess.check_output(["mpicc", "-show"], text=True).split()
    return ["-DOMPI_SKIP_MPICXX", *(f"-isystem{word[2:]}" for word in words if word.startswith("-I"))]


def _compile(command: list[str]) -> list[str]:
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    return [f"{' '.join(command[:4])}:\n{result.stderr}"] if result.returncode else []


def faults(interface: Interface, include: Path, folder: Path) -> list[str]:
    names = {path.name for path in include.glob("devmat/*.h")}
    found = [f"devmat.h does not include {n}" for n in sorted(names - {*interface.headers, "devmat.h", _ADAPTER})]
    mpi = _mpi_options()
    if mpi is None and _ADAPTER in names:
        print(f"SKIPPED: {_ADAPTER}, since there is no mpicc")
        names.remove(_ADAPTER)
    clients = {folder / f"{name}.c": f"#include <devmat/{name}>\n" * 2 for name in sorted(names)}  # twice: the guard
    for path, text in clients.items():
        path.write_text(text)
    commands = [
        [compiler, "-x", language, *standard, *_OPTIONS, f"-I{include}", *(mpi or []), *map(str, clients)]
        for compiler in _COMPILERS
        for language, standard in _LANGUAGES.items()
    ]
    # Padding is not copied or cleared reliably, and struct_size would not show a field that was later put there.
    commands.append(["gcc", "-xc", *_OPTIONS, "-Wpadded", f"-I{include}", str(folder / "devmat.h.c")])
    for wrapper in include.glob("devmat/**/*.hpp"):
        client = folder / f"{wrapper.name}.cpp"
        client.write_text(f"#include <{wrapper.relative_to(include)}>\n")
        # Each part pays for the standard headers again, and one compiler finds a missing include.
        compilers = _COMPILERS if wrapper.parent.name == "devmat" else _COMPILERS[:1]
        commands += [[name, *_LANGUAGES["c++"], *_OPTIONS, f"-I{include}", str(client)] for name in compilers]
    with ThreadPoolExecutor() as pool:
        return found + [fault for result in pool.map(_compile, commands) for fault in result]
