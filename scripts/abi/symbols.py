"""Guards the functions, without a debug build of the library.

A stub with every declared function is linked with the library's version script. abidiff compares the stub's types
with the baseline, and the real library must export exactly what the stub does.
"""

import subprocess
from pathlib import Path

from headers import Interface, spell, spell_parameters


def build_stub(interface: Interface, version_script: Path, folder: Path) -> Path:
    """Its structs are all opaque: they may grow, which the pins allow for and abidiff would not."""
    lines = ["#include <stddef.h>", "#include <stdint.h>"]
    lines += [f"typedef struct {struct.name} {struct.name};" for struct in interface.structs]
    lines += [f"typedef {spell(typedef.type, typedef.name)};" for typedef in interface.typedefs]
    lines += [f"{spell(f.result, f.name)}({spell_parameters(f.parameters)}) {{}}" for f in interface.functions]
    (folder / "stub.c").write_text("\n".join(lines))
    # Always GCC, since compilers name the basic types differently.
    command = ["gcc", "-g", "-w", "-shared", "-fPIC", "-nostdlib", f"-Wl,--version-script={version_script}"]
    subprocess.run([*command, "stub.c", "-o", "stub.so"], cwd=folder, check=True)
    return folder / "stub.so"


def describe(stub: Path) -> str:
    """The text of a baseline, which names no path, processor or line."""
    omit = ["corpus-path", "comp-dir-path", "show-locs", "architecture", "elf-needed"]
    return subprocess.check_output(["abidw", *(f"--no-{x}" for x in omit), "--type-id-style", "hash", stub], text=True)


def breaks(baseline: Path, stub: Path) -> list[str]:
    current = stub.with_suffix(".abi")
    current.write_text(describe(stub))
    # --harmless: a lost const, or another typedef of the same integer, breaks source code and bindings.
    command = ["abidiff", "--no-default-suppression", "--no-added-syms", "--harmless", str(baseline), str(current)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    return [f"abidiff failed:\n{result.stdout}{result.stderr}"] if result.returncode else []


def _exports(library: Path) -> set[str]:
    """Functions as name@@version, and the versions themselves."""
    table = subprocess.check_output(["nm", "--dynamic", "--defined-only", "--with-symbol-versions", library], text=True)
    return {line.split()[-1] for line in table.splitlines()}


def mismatches(interface: Interface, stub: Path, library: Path) -> list[str]:
    declared, exported = _exports(stub), _exports(library)
    found = [f"{name} is declared, but the library does not export it" for name in sorted(declared - exported)]
    found += [f"{name} is exported, but no header declares it" for name in sorted(exported - declared)]
    names = {name.split("@@")[0] for name in declared if "@@" in name}
    found += [f"the version script gives {f.name} no version" for f in interface.functions if f.name not in names]
    newest = next(constant.value for constant in interface.constants if constant.name == "DEVMAT_ABI_VERSION")
    versions = {name.split("@@")[-1] for name in declared}
    if versions != {f"DEVMAT_{number + 1}" for number in range(newest)}:
        found.append(f"DEVMAT_ABI_VERSION is {newest}, but the version script has {', '.join(sorted(versions))}")
    return found
