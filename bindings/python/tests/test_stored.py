"""Files and pickles that version 0.1.0 wrote, which every later version must open whole. Never rewrite them."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import devmat as dm
from support import DTYPES, assert_same

FOLDER = Path(__file__).parents[3] / "tests/data/0.1.0"
ROWS = [[0, 1, 2], [3, 4, 100]]


def assert_holds_each_dtype(tensors: dict[str, dm.Tensor], dtypes: list[str]) -> None:
    assert list(tensors) == [*dtypes, "scalar", "empty/é"]
    for dtype in dtypes:
        expected = np.array(ROWS, bool if dtype == "bool" else int).tolist()
        assert (tensors[dtype].dtype.name, tensors[dtype].tolist()) == (dtype, expected)
    assert_same(tensors["scalar"], np.float64(0.1))
    assert_same(tensors["empty/é"], np.zeros((0, 2), "float32"))


def unpickled(name: str) -> Any:
    return pickle.loads((FOLDER / name).read_bytes())


def test_npy(device: dm.Device) -> None:
    assert_same(dm.load(FOLDER / "transposed.npy", device), np.array(ROWS, "float32").T)


@pytest.mark.parametrize("name", ["stored.npz", "deflated.npz"])
def test_npz(device: dm.Device, name: str) -> None:
    assert_holds_each_dtype(dm.load(FOLDER / name, device), DTYPES)


def test_safetensors(device: dm.Device) -> None:
    with dm.File(FOLDER / "tensors.safetensors") as file:
        assert file.metadata == {"note": "é"}
        assert_holds_each_dtype(file.load_all(device), [*DTYPES, "bfloat16"])


def test_pickled_tensors() -> None:
    tensors, dtype, device, from_a_gpu = unpickled("tensors.pickle")
    assert_holds_each_dtype(tensors, [*DTYPES, "bfloat16"])
    assert (dtype, device) == (dm.bfloat16, dm.cpu())
    assert (from_a_gpu.tolist(), from_a_gpu.device) == (ROWS, dm.try_gpu())


def test_a_pickled_model() -> None:
    model, lazy = unpickled("models.pickle")
    expected = dm.load(FOLDER / "model-state.safetensors")
    x, output = expected.pop("input"), expected.pop("output")
    assert list(model.state_dict()) == list(expected)
    for name, parameter in model.state_dict().items():
        assert_same(parameter, expected[name].numpy())
    assert_same(model(x), output.numpy(), 16)
    assert len(model) == 5 and "0.25" in repr(model[2])
    assert lazy(x).shape == (2, 4)
