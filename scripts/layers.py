"""Checks that dependencies point down the layers, and that only src/os calls the operating system.

usage: layers.py [ROOT]
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

# From the bottom up. Folders of one rank do not know each other, and nor do the back ends.
RANKS = {
    "src/os": 0,
    "src/core": 1,
    "src/backend": 2,
    "src/runtime": 3,
    "src/ops": 4,
    "src/io": 5,
    "src/dist": 5,
    "src/nn": 6,
    "include": 7,
    "capi": 8,
}
CLIENTS = ("bindings", "cli", "examples", "bench")
SHARED_WITH_BINDINGS = "include/devmat/detail/dlpack_structs.hpp"  # plain data, which includes nothing of ours
SUFFIXES = (".c", ".h", ".cpp", ".hpp", ".cu", ".cuh", ".inc")

# Any other header that ends in .h is taken for the operating system's.
PORTABLE_HEADER = re.compile(
    r"(fmt|nlohmann|Random123|utf8|vulkan)/.*|(cuda|library_types|zlib)\.h"
    r"|(\w*intrin|arm_\w+|cpuid)\.h|(float|limits|math|stdbool|stddef|stdint|string)\.h"
)
SYSTEM_HEADERS = ("csignal", "filesystem", "fstream")
SYSTEM_USE = re.compile(
    r"\b(getenv|setenv|fopen|popen|dlopen|dlsym|aligned_alloc|strn?casecmp|pthread_\w+|posix_\w+) ?\("
    r'|"/(proc|sys|dev|usr|opt)/|\w\.(so|dll|dylib)\b|\.incbin'
)
INCLUDE = re.compile(r'\s*#\s*include\s*[<"](.+?)[>"]')


def layer_of(path: str) -> str:
    parts = path.split("/")
    return "/".join(parts[: 3 if path.startswith("src/backend/") else 2 if parts[0] == "src" else 1])


def rank_of(layer: str) -> int | None:
    return RANKS.get("src/backend" if layer.startswith("src/backend/") else layer)


def may_call_the_system(path: str) -> bool:
    if path.startswith("src/os/"):
        return path.count("/") > 2 or path == "src/os/embed.hpp"
    return not path.startswith(("src/", "capi/"))


def include_fault(path: str, target: str) -> str | None:
    """Why one file of the project may not include another."""
    own, other = layer_of(path), layer_of(target)
    if target.startswith("src/os/") and target.count("/") > 2 and Path(target).parent != Path(path).parent:
        return "is private to one operating system"
    if own == other or (own == "src/io" and target == SHARED_WITH_BINDINGS):
        return None
    if own in CLIENTS:
        return None if other == "include" else "is not in include/, which is all that a client sees"
    if other.startswith("src/backend/") and own != "src/runtime":
        return "is part of a back end, which only src/runtime may name"
    own_rank, other_rank = rank_of(own), rank_of(other)
    if own == "include" or own_rank is None or other_rank is None or other_rank >= own_rank:
        return f"is not in a layer that {own} may use"
    return None


def faults_in(root: Path, path: str) -> Iterator[str]:
    if layer_of(path) not in CLIENTS and rank_of(layer_of(path)) is None:
        yield f"{path}: is in no layer; add its folder to RANKS in scripts/layers.py"
    for number, line in enumerate((root / path).read_text(encoding="utf-8").splitlines(), 1):
        if not (include := INCLUDE.match(line)):
            if not may_call_the_system(path) and (use := SYSTEM_USE.search(line.partition("//")[0])):
                yield f"{path}:{number}: {use[0]} belongs in a system's folder in src/os"
            continue
        name = include[1]
        folders = ((root / path).parent, root / "src", root / "include", root / "capi", root)
        if found := next((folder / name for folder in folders if (folder / name).is_file()), None):
            if fault := include_fault(path, found.resolve().relative_to(root).as_posix()):
                yield f"{path}:{number}: {name} {fault}"
        elif not may_call_the_system(path) and (
            name in SYSTEM_HEADERS or (name.endswith(".h") and not PORTABLE_HEADER.fullmatch(name))
        ):
            yield f"{path}:{number}: {name} is the operating system's; it belongs in a system's folder in src/os"


def main() -> None:
    root = Path(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parent.parent).resolve()
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard", "src", "capi", "include", *CLIENTS]
    paths = subprocess.check_output(listing, cwd=root, text=True).splitlines()
    sources = [path for path in paths if path.endswith(SUFFIXES) and (root / path).exists()]
    faults = [fault for path in sources for fault in faults_in(root, path)]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
