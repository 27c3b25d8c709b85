"""The check on hand-written declarations passes on the tree, and fails on each kind of break."""

import shutil
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parents[2] / "scripts" / "abi"))

import drift
import headers


@pytest.fixture(scope="module")
def interface() -> headers.Interface:
    return headers.read()


def test_the_tree_has_not_drifted(interface: headers.Interface) -> None:
    assert list(drift.drifts(headers.ROOT, interface)) == []


@pytest.mark.parametrize(
    ("file", "old", "new", "named"),
    [
        (drift.CTYPES, "DEVMAT_FLOAT32 = 1", "DEVMAT_FLOAT32 = 2", "DEVMAT_FLOAT32"),
        (drift.CTYPES, "[c_uint32, c_int32]", "[c_uint32, c_int32, c_int32]", "devmat_try_gpu"),
        ("bindings/go/model.go", "C.DEVMAT_LAYER_FLATTEN", "10", "DEVMAT_LAYER_FLATTEN"),
    ],
)
def test_a_break_is_named(
    interface: headers.Interface, tmp_path: Path, file: str, old: str, new: str, named: str
) -> None:
    for folder in ("examples", "bindings/go"):
        shutil.copytree(headers.ROOT / folder, tmp_path / folder)
    (tmp_path / file).write_text((tmp_path / file).read_text().replace(old, new))
    (only,) = drift.drifts(tmp_path, interface)
    assert named in only
