"""scripts/layers.py passes a clean tree, and names each kind of fault."""

import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts/layers.py"
CLEAN = {
    "src/os/a.hpp": "#include <string>",
    "src/os/posix/a.hpp": '#include <unistd.h>\n#include "os/a.hpp"\nauto home = getenv("HOME");',
    "src/core/a.hpp": '#include <fmt/core.h>\n#include "os/a.hpp"  \n// as getenv("HOME") and libc.so do',
    "src/backend/cpu/a.hpp": '#include <immintrin.h>\n#include "core/a.hpp"',
    "src/backend/cuda/a.hpp": "#include <cuda.h>",
    "src/runtime/a.hpp": '#include "backend/cpu/a.hpp"\n#include "backend/cuda/a.hpp"',
    "src/io/a.hpp": '#include "runtime/a.hpp"',
    "include/devmat/a.h": "#include <stdint.h>",
    "capi/handles.hpp": '#include "devmat/a.h"\n#include "io/a.hpp"',
    "cli/a.cpp": '#include <unistd.h>\n#include "devmat/a.h"',
}


def check(root: Path, files: dict[str, str]) -> subprocess.CompletedProcess[str]:
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    subprocess.run(["git", "init", "-q", root], check=True)
    return subprocess.run([sys.executable, SCRIPT, root], capture_output=True, text=True)


def test_a_clean_tree_passes(tmp_path: Path) -> None:
    result = check(tmp_path, CLEAN)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(
    ("path", "text", "reason"),
    [
        ("src/core/b.cpp", '#include "runtime/a.hpp"', "not in a layer that src/core may use"),
        ("src/dist/b.cpp", '#include "io/a.hpp"', "not in a layer that src/dist may use"),
        ("src/ops/b.cpp", '#include "devmat/a.h"', "not in a layer that src/ops may use"),
        ("include/devmat/b.h", '#include "core/a.hpp"', "not in a layer that include may use"),
        ("src/io/b.cpp", '#include "backend/cpu/a.hpp"', "only src/runtime may name"),
        ("src/backend/cuda/b.cu", '#include "../cpu/a.hpp"', "only src/runtime may name"),
        ("cli/b.cpp", '#include "../src/core/a.hpp"', "all that a client sees"),
        ("bindings/blas/b.cpp", "#include <handles.hpp>", "all that a client sees"),
        ("src/core/b.cpp", '#include "os/posix/a.hpp"', "private to one operating system"),
        ("src/os/b.hpp", "#include <pthread.h>", "is the operating system's"),
        ("capi/b.cpp", "#include <windows.h>", "is the operating system's"),
        ("src/io/b.cpp", "#include <filesystem>", "is the operating system's"),
        ("src/nn/b.cpp", 'auto home = std::getenv("HOME");', "getenv( belongs"),
        ("src/nn/b.cpp", 'read("/proc/cpuinfo");', '"/proc/ belongs'),
        ("src/backend/cuda/b.cpp", 'open("libcuda.so.1");', ".so belongs"),
        ("src/extra/b.cpp", "", "is in no layer"),
    ],
)
def test_a_fault_is_named(tmp_path: Path, path: str, text: str, reason: str) -> None:
    result = check(tmp_path, CLEAN | {path: text})
    assert result.returncode == 1
    [line] = result.stderr.splitlines()
    assert line.startswith(path)
    assert reason in line
