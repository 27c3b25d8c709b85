"""Runs clang-tidy on every source file of a build folder, in parallel: tidy.py BUILD [PATH_PREFIX...]

A file that has passed is skipped until it, a header that it includes, its flags or the checks change.
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "devmat" / "tidy"

Entry = dict[str, str]


def output_of(command: list[str], folder: str | Path = ROOT) -> bytes:
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE).stdout


def fingerprint(entry: Entry, settings: bytes) -> str:
    words = shlex.split(entry["command"])
    del words[words.index("-o") : words.index("-o") + 2]
    rule = output_of([*words, "-M"], entry["directory"]).decode().replace("\\\n", " ")
    digest = hashlib.sha256(settings + entry["command"].replace(str(ROOT), "").encode())
    for name in rule.split()[1:]:
        digest.update(Path(entry["directory"], name).read_bytes())
    return digest.hexdigest()


def passes(entry: Entry, database: str, settings: bytes) -> bool:
    stamp = PASSED / fingerprint(entry, settings)
    if stamp.exists():
        return True
    # The compiler has had its say on warnings, and may know options that clang-tidy does not.
    command = ["clang-tidy", "--quiet", "-p", database, "--extra-arg=-w", entry["file"]]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode == 0:
        stamp.touch()
    else:
        print(result.stdout or result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    prefixes = tuple(str(ROOT / prefix) for prefix in sys.argv[2:] or [""])
    listed = output_of(["git", "ls-files", "--cached", "--others", "--exclude-standard"]).decode().splitlines()
    ours = {str(ROOT / name) for name in listed}
    # A file that is compiled once for each instruction set is checked once.
    every: list[Entry] = json.loads(Path(sys.argv[1], "compile_commands.json").read_text())
    entries = {entry["file"]: entry for entry in every if entry["file"] in ours and entry["file"].startswith(prefixes)}
    settings = output_of(["clang-tidy", "--dump-config"]) + output_of(["clang-tidy", "--version"])
    PASSED.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as database, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        Path(database, "compile_commands.json").write_text(json.dumps(list(entries.values())))
        results = list(pool.map(lambda entry: passes(entry, database, settings), entries.values()))
    print(f"clang-tidy: {sum(results)} of {len(results)} files are clean")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
