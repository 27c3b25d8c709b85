"""Holds the C interface still. docs/abi.md says what may change, and how."""

import argparse
import sys
import tempfile
from pathlib import Path

import headers
import pins
import standalone
import symbols

PINS = "tests/abi/pins.txt"
BASELINE = "tests/abi/baseline.abi"


class Guard:
    """The interface of the source tree at `root`. `scratch` is an empty folder."""

    def __init__(self, root: Path, scratch: Path) -> None:
        self.root = root
        self.scratch = scratch
        self.interface = headers.read(root / "include")
        self.stub = symbols.build_stub(self.interface, root / "capi/devmat.map", scratch)
        self.now = pins.measure(self.interface, root / "include")

    def _pinned(self) -> pins.Pins:
        return pins.parse((self.root / PINS).read_text())

    def breaks(self) -> list[str]:
        return pins.breaks(self._pinned(), self.now) + symbols.breaks(self.root / BASELINE, self.stub)

    def unpinned(self) -> list[str]:
        return [f"{fault}: run ./dev generate" for fault in pins.unpinned(self._pinned(), self.now)]

    def mismatches(self, library: Path) -> list[str]:
        return symbols.mismatches(self.interface, self.stub, library)

    def header_faults(self) -> list[str]:
        return standalone.faults(self.interface, self.root / "include", self.scratch)

    def renew(self, allow_breaks: bool) -> list[str]:
        if not allow_breaks and (found := self.breaks()):
            return [*found, "Nothing was renewed. If no release has had these yet, pass --allow-breaks."]
        (self.root / PINS).write_text(pins.render(self.now))
        (self.root / BASELINE).write_text(symbols.describe(self.stub))
        return []


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--root", type=Path, default=headers.ROOT, help="the source tree")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("check", help="run every guard").add_argument("library", type=Path)
    commands.add_parser("renew", help="record additions").add_argument("--allow-breaks", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        guard = Guard(arguments.root.resolve(), Path(scratch))
        if arguments.command == "renew":
            faults = guard.renew(arguments.allow_breaks)
        else:
            faults = (guard.breaks() or guard.unpinned()) + guard.mismatches(arguments.library) + guard.header_faults()
    for fault in faults:
        print(fault, file=sys.stderr)
    if not faults:
        print(f"The interface holds: {len(guard.interface.functions)} functions and {len(guard.now)} pins.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
