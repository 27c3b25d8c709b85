"""What the tests share."""

import os
import subprocess
import sys
import textwrap
from typing import Any, TypeAlias

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from numpy.typing import NDArray

import devmat as dm

Array: TypeAlias = NDArray[Any]

FLOATS = ["float32", "float64", "float16"]
INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
DTYPES = [*FLOATS, *INTEGERS, "bool"]

shapes = arrays.array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=4)


def values(data: st.DataObject, shape: tuple[int, ...], dtype: str) -> Array:
    """Floats near 1, or integers both small and of any size. Drawing each element would be ten times slower."""
    random = np.random.default_rng(data.draw(st.integers(0, 2**32)))
    if dtype in FLOATS:
        return np.asarray(random.normal(size=shape) * 2, dtype)
    if dtype == "bool":
        return np.asarray(random.random(shape) < 0.5)
    small = random.integers(-3, 4, shape).astype(dtype)
    large = random.integers(0, 2**64, shape, np.uint64).astype(dtype)
    return np.where(random.random(shape) < 0.7, small, large)


def strided(data: st.DataObject, array: Array, device: dm.Device) -> dm.Tensor:
    """The array's values in a view with drawn strides."""
    order = data.draw(st.permutations(range(array.ndim)))
    steps = [data.draw(st.sampled_from([1, 1, -1, 2])) for _ in order]
    base = dm.zeros(
        [array.shape[axis] * abs(step) for axis, step in zip(order, steps, strict=True)],
        dtype=array.dtype,
        device=device,
    )
    view = base[tuple(slice(None, None, step) for step in steps)].transpose(np.argsort(order).tolist())
    return view.assign(array)


def assert_same(tensor: dm.Tensor, expected: Any, roundings: float = 0) -> None:
    """The same shape, dtype and values; floats within that many of their dtype's roundings."""
    assert isinstance(tensor, dm.Tensor)
    actual, expected = tensor.numpy(), np.asarray(expected)
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    if roundings and expected.dtype.kind == "f":
        error = roundings * float(np.finfo(expected.dtype).eps)
        np.testing.assert_allclose(actual, expected, rtol=error, atol=error)
    else:
        np.testing.assert_array_equal(actual, expected)


def run_python(code: str, **environment: str) -> str:
    """What a fresh interpreter prints. It must end well, and print no error."""
    command = [sys.executable, "-c", textwrap.dedent(code)]
    result = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, timeout=120)
    assert (result.returncode, result.stderr) == (0, ""), result.stderr
    return result.stdout.strip()
