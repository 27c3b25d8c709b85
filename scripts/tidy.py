"""Runs clang-tidy on every source file of a build folder: tidy.py BUILD [PATH_PREFIX...]

Most of clang-tidy's time goes into the standard headers, so files with the same flags are checked together, as one
file that includes them all. A file that has passed is skipped until it, its headers, its flags or the checks change.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "devmat" / "tidy"
MOST_TOGETHER = 32


@dataclass(frozen=True)
class Setup:
    """How a group of files is parsed."""

    suffix: str
    flags: tuple[str, ...]


def run(*command: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)


def setup_of(entry: dict[str, str]) -> Setup:
    """Keeps the flags that change what the source means. The compiler has had its say on warnings."""
    words = iter(shlex.split(entry["command"])[1:])
    flags = ["-w"]
    for word in words:
        if word in ("-isystem", "-include", "-x"):
            path = next(words)
            flags += [] if "cmake_pch" in path else [word, path]
        elif word.startswith(("-I", "-D", "-std=", "-m", "-x", "-ffreestanding")):
            flags.append(word)
    return Setup(".c" if entry["file"].endswith(".c") else ".cpp", tuple(flags))


def stamp_of(file: str, setup: Setup, settings: str) -> Path:
    rule = run("clang", *setup.flags, "-MM", file).stdout.replace("\\\n", " ")
    digest = hashlib.sha256(f"{settings}{setup}{file}".replace(str(ROOT), "").encode())
    for name in [file, *rule.split()[1:]]:
        digest.update(Path(name).read_bytes())
    return PASSED / digest.hexdigest()


def clashing(files: list[str], errors: str) -> list[str]:
    """The files that cannot stay in a group, such as the second to define one private name."""
    named = set(re.findall(r"^(\S+?):\d+:\d+: (?:fatal )?error", errors, re.MULTILINE))
    return [file for file in files[1:] if file in named] or files[len(files) // 2 :]


def failures(files: list[str], setup: Setup, stamps: dict[str, Path]) -> int:
    with tempfile.NamedTemporaryFile("w", suffix=setup.suffix) as together:
        together.writelines(f'#include "{file}"  // NOLINT(bugprone-suspicious-include)\n' for file in files)
        together.flush()
        source = together.name if len(files) > 1 else files[0]
        parsed = run("clang", *setup.flags, "-fsyntax-only", "-ferror-limit=0", source) if len(files) > 1 else None
        if parsed and parsed.returncode != 0:
            apart = clashing(files, parsed.stderr)
            return failures([f for f in files if f not in apart], setup, stamps) + failures(apart, setup, stamps)
        result = run("clang-tidy", "--quiet", "--config-file=.clang-tidy", source, "--", *setup.flags)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
        return 1
    for file in files:
        stamps[file].touch()
    return 0


def main() -> int:
    prefixes = tuple(str(ROOT / prefix) for prefix in sys.argv[2:] or [""])
    listed = run("git", "ls-files", "--cached", "--others", "--exclude-standard").stdout.splitlines()
    ours = {path for name in listed if (path := str(ROOT / name)).startswith(prefixes)}
    # A file that is compiled once for each instruction set is checked once.
    database = json.loads(Path(sys.argv[1], "compile_commands.json").read_text())
    setups = {entry["file"]: setup_of(entry) for entry in database if entry["file"] in ours}
    settings = (ROOT / ".clang-tidy").read_text() + run("clang-tidy", "--version").stdout
    PASSED.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        stamps = dict(zip(setups, pool.map(lambda file: stamp_of(file, setups[file], settings), setups), strict=True))
        alike: dict[Setup, list[str]] = defaultdict(list)
        for file in sorted(file for file in setups if not stamps[file].exists()):
            alike[setups[file]].append(file)
        groups = [
            (files[first : first + MOST_TOGETHER], setup)
            for setup, files in alike.items()
            for first in range(0, len(files), MOST_TOGETHER)
        ]
        groups.sort(key=lambda group: -len(group[0]))
        failed = sum(pool.map(lambda group: failures(group[0], group[1], stamps), groups))
    print(f"clang-tidy checked {len(setups)} files, and found {'faults' if failed else 'nothing'}")
    return 1 if failed or not setups else 0


if __name__ == "__main__":
    sys.exit(main())
