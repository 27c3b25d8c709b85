"""Runs clang-tidy on every source file of a build folder: tidy.py BUILD [PATH_PREFIX...]

Much of clang-tidy's time goes into the standard headers, so files with like flags are checked together, as one file
that includes them all. A file that has passed is skipped until it, its headers, its flags or the checks change.
"""

import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "devmat" / "tidy"
# ./dev installs a release that skips the system's headers, and so is several times as quick as Debian's.
CLANG_TIDY = shutil.which("clang-tidy", path=ROOT / "build/clang-tidy/bin") or "clang-tidy"
# The compiler has had its say on warnings. Templates that nothing uses are most of the standard headers.
COMMON_FLAGS = ("-w", "-fdelayed-template-parsing")


@dataclass(frozen=True)
class Source:
    path: str
    own_flags: tuple[str, ...]  # only files that agree on these are checked together
    harmless_flags: tuple[str, ...]  # these do not disturb other files

    @property
    def suffix(self) -> str:
        return ".c" if self.path.endswith(".c") else ".cpp"


def run(*command: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)


def sources_of(entry: dict[str, str]) -> Iterator[Source]:
    """Keeps the flags that change what the source means. A unity build's file stands for those that it includes."""
    words = iter(shlex.split(entry["command"])[1:])
    own, harmless = [], []
    for word in words:
        if word == "-isystem":
            harmless.append(word + next(words))
        elif word in ("-include", "-x"):
            own += [word, next(words)]
        elif word.startswith(("-I", "-DDEVMAT_ISA", "-std=", "-m", "-x", "-ffreestanding")):
            own.append(word)
        elif word.startswith("-D"):
            harmless.append(word)
    file = entry["file"]
    for path in re.findall(r'#include "(.*)"', Path(file).read_text()) if "/Unity/" in file else [file]:
        yield Source(path, tuple(own), tuple(harmless))


def stamp_of(source: Source, settings: str) -> Path:
    defines = (flag for flag in source.harmless_flags if flag.startswith("-D"))
    # Only our own headers matter, and finding them is ten times as quick without reading the system's.
    rule = run("clang", *source.own_flags, *defines, "-nostdinc", "-MM", "-MG", source.path).stdout
    digest = hashlib.sha256(f"{settings}{source}".replace(str(ROOT), "").encode())
    for name in [source.path, *rule.split()]:
        if name.startswith(str(ROOT)):
            digest.update(Path(name).read_bytes())
    return PASSED / digest.hexdigest()


def clashing(group: list[Source], errors: str) -> list[Source]:
    """The files that cannot stay in a group, such as the second to define one private name."""
    paths = {source.path for source in group}
    named, inside = set(), ""
    # An error in a header is put down to the file that included it.
    for path, error in re.findall(
        r"^(?:In file included from )?(\S+?):\d+:(?:$|\d+: (?:fatal )?(error))", errors, re.M
    ):
        inside = path if path in paths else inside
        if error:
            named.add(inside)
    # Their neighbours are likely to clash next, and each try costs a parse of the whole group.
    folders = {Path(path).parent for path in named} - {Path(group[0].path).parent}
    apart = [source for source in group[1:] if source.path in named or Path(source.path).parent in folders]
    return apart or group[len(group) // 2 :]


def failures(group: list[Source], stamps: dict[Source, Path]) -> int:
    flags = [*COMMON_FLAGS, *group[0].own_flags, *dict.fromkeys(f for source in group for f in source.harmless_flags)]
    with tempfile.NamedTemporaryFile("w", suffix=group[0].suffix) as together:
        for number, source in enumerate(group):
            include = f'#include "{source.path}"  // NOLINT(bugprone-suspicious-include)'
            together.write(f"#define main main_{number}\n{include}\n#undef main\n")
        together.flush()
        file = together.name if len(group) > 1 else group[0].path
        result = run(CLANG_TIDY, "--quiet", "--config-file=.clang-tidy", file, "--", *flags, "-ferror-limit=0")
        if len(group) > 1 and "[clang-diagnostic-error]" in result.stdout:
            parsed = run("clang", *flags, "-fsyntax-only", "-ferror-limit=0", file)  # it names the including files
            apart = clashing(group, parsed.stderr)
            return failures([source for source in group if source not in apart], stamps) + failures(apart, stamps)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
        return 1
    for source in group:
        stamps[source].touch()
    return 0


def main() -> int:
    prefixes = tuple(str(ROOT / prefix) for prefix in sys.argv[2:] or [""])
    listed = run("git", "ls-files", "--cached", "--others", "--exclude-standard").stdout.splitlines()
    ours = {path for name in listed if (path := str(ROOT / name)).startswith(prefixes)}
    # A file that is compiled once for each instruction set is checked once.
    database = json.loads(Path(sys.argv[1], "compile_commands.json").read_text())
    by_path = {source.path: source for entry in database for source in sources_of(entry)}
    sources = [by_path[path] for path in sorted(ours & by_path.keys())]
    settings = (ROOT / ".clang-tidy").read_text() + run(CLANG_TIDY, "--version").stdout
    PASSED.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        stamps = dict(zip(sources, pool.map(lambda source: stamp_of(source, settings), sources), strict=True))
        groups: dict[tuple[str, ...], list[Source]] = defaultdict(list)
        for source in sources:
            if not stamps[source].exists():
                groups[(source.suffix, *source.own_flags)].append(source)
        largest_first = sorted(groups.values(), key=len, reverse=True)
        failed = sum(pool.map(lambda group: failures(group, stamps), largest_first))
    print(f"clang-tidy checked {len(sources)} files, and found {'faults' if failed else 'nothing'}")
    return 1 if failed or not sources else 0


if __name__ == "__main__":
    sys.exit(main())
