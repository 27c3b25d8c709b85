"""Quantised weights, beside the gguf package."""

import pickle

import gguf
import numpy as np
import pytest

import devmat as dm
from support import Array, assert_same

# Where each format's float16 fields are.
HALVES = {"q4_0": [0], "q5_0": [0], "q5_1": [0, 2], "q8_0": [0], "q4_k": [0, 2], "q5_k": [0, 2], "q6_k": [208]}


def gguf_type(name: str) -> gguf.GGMLQuantizationType:
    return gguf.GGMLQuantizationType[name.upper()]


def random_blocks(name: str, rows: int, columns: int) -> Array:
    random = np.random.default_rng(rows)
    weights, size = gguf.GGML_QUANT_SIZES[gguf_type(name)]
    blocks = random.integers(0, 256, (rows * columns // weights, size), np.uint8)
    for at in HALVES[name]:  # of any finite size
        blocks[:, at + 1] &= 0xFB
    return blocks.reshape(rows, -1)


@pytest.mark.parametrize("name", HALVES)
def test_values_are_those_of_gguf_to_the_bit(device: dm.Device, name: str) -> None:
    blocks = random_blocks(name, 21, 768)
    weight = dm.Packed.frombytes(blocks, (21, 768), name, device=device)
    expected = gguf.dequantize(blocks, gguf_type(name))
    assert (weight.shape, weight.format, weight.nbytes, weight.device) == ((21, 768), name, blocks.size, device)
    assert weight.dequantize().numpy().tobytes() == expected.tobytes()
    assert pickle.loads(pickle.dumps(weight)).tobytes() == blocks.tobytes()

    for rows in (1, 3, 13):  # small integers and a 127 in each block are rounded to themselves
        x = np.random.default_rng(rows).integers(-127, 128, (rows, 768)).astype(np.float32)
        x[:, ::32] = 127
        error = (dm.tensor(x, device=device) @ weight).numpy() - x.astype(float) @ expected.T
        assert (abs(error) <= 1e-6 * abs(x) @ abs(expected.T)).all()


@pytest.mark.parametrize("name", ["q8_0", "q4_0"])
def test_quantize_writes_what_gguf_does(device: dm.Device, name: str) -> None:
    values = np.random.default_rng(0).normal(size=(40, 256)) * 10.0 ** np.linspace(-9, 4, 40)[:, None]
    values[0] = 0
    values[1] = np.arange(-127, 129).clip(max=127) % 16 / 2
    values[1, ::32] = 127 if name == "q8_0" else -8  # the others are ties
    matrix = values.astype(np.float32)
    weight = dm.quantize(dm.tensor(matrix, device=device), name.upper())
    assert weight.tobytes() == gguf.quantize(matrix, gguf_type(name)).tobytes()


def test_rows_are_chosen_as_in_numpy(device: dm.Device) -> None:
    blocks = random_blocks("q5_1", 5, 32)
    weight = dm.Packed.frombytes(blocks.tobytes(), (5, 32), "q5_1", device=device)
    expected = gguf.dequantize(blocks, gguf_type("q5_1"))
    for key in (2, -1, np.int32(3), [4, 0, 4], np.array([[1], [2]]), slice(1, None, 2), slice(3, 1), []):
        assert_same(weight[key], expected[key])
    assert_same(weight[dm.tensor([3, 1], device=device)], expected[[3, 1]])
    assert len(list(iter(weight))) == len(weight) == 5
    for bad in (5, 0.5, (0, 1), None, [True] * 5):
        with pytest.raises(IndexError):
            weight[bad]
    assert weight.to(device) is weight
    assert repr(weight) == f"Packed(shape=(5, 32), format='q5_1', device='{device}')"


def test_an_unknown_format_lists_the_known() -> None:
    with pytest.raises(ValueError, match=r"int4.*q4_0.*q6_k"):
        dm.quantize(dm.ones((1, 32)), "int4")
