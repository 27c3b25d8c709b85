"""Printing, against NumPy's own repr()."""

import numpy as np
import pytest
from built import Array, Library

pytestmark = pytest.mark.skipif(
    np.lib.NumpyVersion(np.__version__) < "2.3.0", reason="NumPy chose exponents differently before 2.3"
)

SHAPES = [(), (0,), (3, 0), (1,), (7,), (40,), (1000,), (1001,), (3, 25), (2, 3, 4), (2, 600), (6, 200), (7, 7, 30)]
SHAPES += [(1,) * 7 + (30,), (2, 1, 8, 1, 9, 10)]


# NumPy starts the text with the class's name.
Tensor = type("tensor", (np.ndarray,), {})


def expect_as_numpy(library: Library, array: Array) -> None:
    with np.errstate(all="ignore"):
        assert library.format(array) == repr(array.view(Tensor))


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_floats(library: Library, dtype: str) -> None:
    random = np.random.default_rng(1)
    for shape in SHAPES * 20:
        values = random.uniform(random.choice([-1, 0.2]), 1, shape) * 10.0 ** random.integers(-7, 10)
        values = np.round(values, random.choice([0, 2, 6, 20])) * random.choice([1, 1, 1, 1e-120])
        special = random.choice([np.nan, np.inf, -np.inf, -0.0], shape)
        with np.errstate(over="ignore"):
            array = np.where(random.random(shape) < random.choice([0, 0, 0.3]), special, values).astype(dtype)
        expect_as_numpy(library, array)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_powers_of_two_and_thresholds(library: Library, dtype: str) -> None:
    info = np.finfo(dtype)
    with np.errstate(over="ignore"):
        edges = np.array([1e-4, 1e3, 1e6, 1e8, 9.9999999999, 0.999999995, info.max], dtype)
        powers = np.ldexp(np.ones(1, dtype), np.arange(info.minexp - info.nmant, info.maxexp))
        values = np.concatenate([edges, np.nextafter(edges, 0), np.nextafter(edges, np.inf), powers])
    for value in values:
        expect_as_numpy(library, np.array([value]))
        expect_as_numpy(library, np.array([value, 1], dtype))


def test_every_float16(library: Library) -> None:
    for row in np.arange(1 << 15, dtype=np.uint16).view(np.float16).reshape(-1, 64):
        expect_as_numpy(library, row)


@pytest.mark.parametrize("dtype", ["bool", *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64))])
def test_integers(library: Library, dtype: str) -> None:
    random = np.random.default_rng(2)
    for shape in SHAPES * 3:
        values = random.integers(-(2**63), 2**63, shape) >> random.choice([0, 40, 55, 63])
        expect_as_numpy(library, np.asarray(values).astype(dtype))
