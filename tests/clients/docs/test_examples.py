"""Runs the code in README.md and docs/, with no GPU and with two on the test double.

- A page's `python` blocks are one program.
- A `c` or `cpp` block that starts with #include begins a program, which takes in that language's next blocks until its
  main function has ended. Other blocks, such as declarations, are not run.
- `<!-- needs MODULE -->` before a block leaves it out where that Python module is not installed.
- `<!-- output with N GPUs -->` before a `text` block gives lines that the program of the block before it must print.
"""

import importlib.util
import os
import re
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
BLOCK = re.compile(r"^(?:<!-- (?P<note>[^\n]*) -->\n+)?```(?P<language>\w*)\n(?P<code>.*?)^```$", re.M | re.S)
COMPILERS = {"c": [os.environ.get("CC", "cc"), "-std=c99"], "cpp": [os.environ.get("CXX", "c++"), "-std=c++17"]}


@dataclass
class Program:
    name: str
    language: str
    code: str = ""
    outputs: dict[int, list[str]] = field(default_factory=dict)

    def is_complete(self) -> bool:
        return self.language != "python" and "main(" in self.code and self.code.count("{") == self.code.count("}")


def programs_in(name: str, page: str) -> list[Program]:
    programs: list[Program] = []
    latest: dict[str, Program] = {}
    previous = None
    for block in BLOCK.finditer(page):
        note, language, code = block["note"] or "", block["language"], block["code"]
        line = page.count("\n", 0, block.start("code")) + 1
        if output := re.fullmatch(r"output with (\d+) GPUs?", note):
            assert previous is not None, f"{name}:{line}: output of nothing"
            previous.outputs.setdefault(int(output[1]), []).extend(code.splitlines())
        lacking = note.startswith("needs ") and importlib.util.find_spec(note.removeprefix("needs ")) is None
        if lacking or language not in ("python", *COMPILERS):
            continue
        if language not in latest or latest[language].is_complete():
            if language != "python" and not code.startswith("#include"):
                continue
            latest[language] = Program(f"{name}:{line}", language)
            programs.append(latest[language])
        previous = latest[language]
        # Messages then give the page's own line numbers.
        previous.code += "\n" * (line - 1 - previous.code.count("\n")) + code
    return programs


PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/**/*.md")])
PROGRAMS = [program for page in PAGES for program in programs_in(page.name, page.read_text())]


def run(command: list[str], folder: Path, environment: dict[str, str]) -> str:
    result = subprocess.run(
        command, cwd=folder, env=os.environ | environment, capture_output=True, text=True, timeout=300
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: f"{program.name}-{program.language}")
def test_example_runs(program: Program, tmp_path: Path) -> None:
    build = Path(os.environ.get("DEVMAT_BUILD_FOLDER", ROOT / "build/dev"))
    source = tmp_path / f"example.{program.language.replace('python', 'py')}"
    source.write_text(program.code)
    command = [sys.executable, str(source)]
    if program.language in COMPILERS:
        command = [str(tmp_path / "example")]
        flags = ["-Wall", "-Wextra", "-Werror", f"-I{ROOT}/include", f"-L{build}/lib", f"-Wl,-rpath,{build}/lib"]
        run([*COMPILERS[program.language], *flags, str(source), "-ldevmat", "-lm", "-o", *command], tmp_path, {})

    machines = {0: {"CUDA_VISIBLE_DEVICES": ""}}
    if (build / "cuda_double").exists():
        path = os.pathsep.join(filter(None, [f"{build}/cuda_double", os.environ.get("LD_LIBRARY_PATH")]))
        machines[2] = {"LD_LIBRARY_PATH": path, "DEVMAT_DOUBLE_GPUS": "2", "CUDA_VISIBLE_DEVICES": "0,1"}
    for gpus, environment in machines.items():
        printed = run(command, tmp_path, environment).splitlines()
        assert [line for line in program.outputs.get(gpus, []) if line not in printed] == [], printed


def test_blocks_join_into_programs() -> None:
    blocks = [
        "```c\nint declared(void);\n```",
        "```c\n#include <stdio.h>\nint main(void) {\n```",
        "```python\nx = 1\n```",
        "<!-- needs no_such_module -->\n```python\nload()\n```",
        "```c\n}\n```",
        "<!-- output with 2 GPUs -->\n```text\nhello\n```",
        "```python\nprint(x)\n```",
    ]
    c, python = programs_in("page", "\n\n".join(blocks) + "\n")
    assert c.code.split() == ["#include", "<stdio.h>", "int", "main(void)", "{", "}"]
    assert c.outputs == {2: ["hello"]}
    assert python.code.split() == ["x", "=", "1", "print(x)"]
    assert {program.language for program in PROGRAMS if program.name.startswith("tutorial")} == {"python", "c"}
