"""Writes the files that derive from the C headers. With --check it writes nothing, and fails if any has drifted."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

import headers
import listing
import reference
import rust

OUTPUTS: dict[str, Callable[[headers.Interface], str]] = {
    "bindings/rust/src/sys.rs": rust.render,
    "docs/reference.md": reference.render,
    "tests/abi/arguments/interface.inc": listing.render,
}


def drifted(root: Path) -> dict[Path, str]:
    """The right text of each file that does not have it."""
    interface = headers.read(root / "include")
    wanted = {root / name: render(interface) for name, render in OUTPUTS.items()}
    return {path: text for path, text in wanted.items() if not path.exists() or path.read_text() != text}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    check = parser.parse_args().check
    files = drifted(headers.ROOT)
    for path, text in files.items():
        name = path.relative_to(headers.ROOT)
        if check:
            print(f"{name} does not match the headers: run scripts/abi/generate.py", file=sys.stderr)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
            print(f"wrote {name}")
    return 1 if check and files else 0


if __name__ == "__main__":
    sys.exit(main())
