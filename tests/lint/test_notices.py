"""Every header library that the build compiles in has its notice."""

import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_each_library_is_named() -> None:
    search = ["git", "grep", "-ho", r"devmat_header_library([a-z0-9_]*", "--", "cmake", "src", "cli", "bindings"]
    names = re.findall(r"\((\w+)", subprocess.check_output(search, cwd=ROOT, text=True))
    headings = " ".join(re.findall(r"=\n(.+)\n=", (ROOT / "THIRD_PARTY_NOTICES").read_text(encoding="utf-8"))).lower()
    assert "fmt" in names
    assert [name for name in names if name not in headings] == []
