"""Writes the files that derive from the C headers. With --check it writes nothing, and fails if any has drifted."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

import cpp
import csharp
import fortran
import go
import headers
import java
import library
import listing
import python
import reference
import rust

# Each is given the interface, and the path of the file that it writes.
OUTPUTS: dict[str, Callable[[headers.Interface, Path], str]] = {
    "src/core/op_codes.hpp": library.render_codes,
    "capi/generated.cpp": library.render_entry_points,
    "capi/devmat.map": library.render_version_script,
    "include/devmat/cpp/generated.hpp": cpp.render,
    python.EXTENSION: python.render_extension,
    "bindings/python/devmat/_generated.py": python.render_exports,
    "bindings/rust/src/sys.rs": rust.render_declarations,
    "bindings/rust/src/generated.rs": rust.render_wrappers,
    "bindings/go/generated.go": go.render,
    "bindings/java/devmat/C.java": java.render,
    "bindings/csharp/C.cs": csharp.render,
    "bindings/fortran/devmat_c.f90": fortran.render,
    "docs/porting.md": python.render_porting_page,
    "docs/reference.md": reference.render,
    "tests/abi/arguments/interface.inc": listing.render,
}


def drifted(root: Path) -> dict[Path, str]:
    """The right text of each file that does not have it."""
    interface = headers.read(root / "include")
    wanted = {root / name: render(interface, root / name) for name, render in OUTPUTS.items()}
    return {path: text for path, text in wanted.items() if not path.exists() or path.read_text() != text}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    check = parser.parse_args().check
    files = drifted(headers.ROOT)
    for path, text in files.items():
        name = path.relative_to(headers.ROOT)
        if check:
            print(f"{name} does not match the headers: run ./dev generate", file=sys.stderr)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
            print(f"wrote {name}")
    return 1 if check and files else 0


if __name__ == "__main__":
    sys.exit(main())
