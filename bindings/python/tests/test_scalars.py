"""Tensors mixed with Python's and NumPy's scalars: NumPy's or PyTorch's values, or a refusal that names the cure."""

import math
import operator
import random
from collections.abc import Callable
from typing import Any

import numpy as np
import pytest

import devmat as dm
from support import DTYPES, Array, assert_same

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::UserWarning")

INTEGERS = [0, 1, 2, 3, -1, -2, 127, 200, 255, 256, 2049, 65536, 100_000, 2**24 + 1, 2**31, 2**53 + 1, 2**63 - 1, 2**63]
REALS = [0.0, 1.0, 2.0, -1.0, 0.5, 0.1, 0.001, 1e-8, 1e5, 65536.0, 1700000001.0, 2.0**53, 1e30, math.inf, -math.inf]
REALS += [math.nan]
OPERATIONS = ["add", "sub", "mul", "truediv", "pow", "eq", "ne", "lt", "le", "gt", "ge", "minimum", "maximum", "where"]


def draw_array(draw: random.Random, dtype: str, size: int) -> Array:
    pool: list[Any] = INTEGERS + REALS
    if np.dtype(dtype).kind in "iu":
        pool = [number for number in INTEGERS if np.iinfo(dtype).min <= number <= np.iinfo(dtype).max]
    return np.array([draw.choice([False, True] if dtype == "bool" else pool) for _ in range(size)], dtype)


def draw_scalar(draw: random.Random) -> Any:
    kind = draw.choice([INTEGERS, INTEGERS, REALS, REALS, [False, True], None, None])
    return draw_array(draw, draw.choice(DTYPES), 1)[0] if kind is None else draw.choice(kind)


def apply(library: Any, name: str, x: Any, scalar: Any, on_left: bool) -> Any:
    pair = (scalar, x) if on_left else (x, scalar)
    if name == "where":
        return library.where(x == x.max(), *pair)
    if name in ("minimum", "maximum") and library.__name__ == "torch":
        return getattr(library, name)(x, library.tensor(scalar))
    return (getattr(operator, name, None) or getattr(library, name))(*pair)


def agrees(ours: Array, theirs: Callable[[], Any], precision: float) -> Any:
    """For each element, whether the peer has it too, to within a few roundings."""
    try:
        expected = np.asarray(theirs())
    except (TypeError, ValueError, OverflowError, RuntimeError):
        return False
    if ours.dtype.kind != "f":
        # Bool for numbers, or integers for floats, would make the next operation wrong.
        same_kind = (ours.dtype.kind == "b", False) == (expected.dtype.kind == "b", expected.dtype.kind == "f")
        return same_kind & (ours.astype(object) == expected.astype(object))
    close = np.isclose(ours.astype(float), expected.astype(float), precision, 0, equal_nan=True)
    return close | (ours == expected.astype(ours.dtype))


def result_or_cure(call: Callable[[], dm.Tensor]) -> Array | None:
    try:
        return call().numpy()
    except dm.DTypeError as error:
        assert ".astype(" in str(error)
        return None


@pytest.mark.parametrize("name", OPERATIONS)
def test_an_operation_with_a_scalar_never_gives_a_third_value(device: dm.Device, name: str) -> None:
    torch = pytest.importorskip("torch")
    draw = random.Random(name)
    answered = 0
    for _ in range(400):
        array, scalar, on_left = draw_array(draw, draw.choice(DTYPES), 6), draw_scalar(draw), draw.random() < 0.5
        case = (name, dm.tensor(array, device=device), scalar, on_left)
        ours = result_or_cure(lambda: apply(dm, *case))  # noqa: B023
        if ours is None:
            assert array.dtype.kind != "f"
            continue
        answered += 1
        precision = 4 * float(np.finfo(ours.dtype).eps) if ours.dtype.kind == "f" else 0
        plain = scalar.item() if isinstance(scalar, np.generic) else scalar
        peers = [(np, array, scalar), (torch, torch.from_numpy(array), plain)]
        if name != "where" and array.dtype == "float16" and ours.dtype == "float16":
            peers.append((np, array.astype("float32"), plain))  # PyTorch's rule, which its CPU kernels follow in part
        if isinstance(scalar, np.generic) and array.dtype.kind != "f":
            peers.append((np, array, plain))  # PyTorch's rule, for the unsigned types that it lacks
        if array.dtype == "bool" and ours.dtype == "bool" and plain == 2**63:
            peers.append((np, array.astype("uint64"), plain))  # both refuse to compare bool with this
        agreed = [agrees(ours, lambda: apply(peer, name, x, number, on_left), precision) for peer, x, number in peers]  # noqa: B023
        assert np.any(np.broadcast_arrays(*agreed), axis=0).all(), (array, scalar, on_left, ours)
    assert answered > 100


def test_a_list_of_scalars_has_numpys_or_pytorchs_values(device: dm.Device) -> None:
    torch = pytest.importorskip("torch")
    draw = random.Random(0)
    for _ in range(1000):
        scalars = [draw_scalar(draw) for _ in range(draw.randint(1, 3))]
        ours = result_or_cure(lambda: dm.tensor(scalars, device=device))  # noqa: B023
        if ours is None or ours.tolist() == [np.asarray(scalar).item() for scalar in scalars]:
            continue
        agreed = [agrees(ours, lambda: make(scalars), 0) for make in (np.array, torch.tensor)]  # noqa: B023
        assert np.any(np.broadcast_arrays(*agreed), axis=0).all(), (scalars, ours)
        assert ours.dtype == "float64" or not any(isinstance(scalar, np.float64) for scalar in scalars)


def test_numbers_and_lists_stay_float32_beside_float16(device: dm.Device) -> None:
    x = dm.tensor([1000, 60000], "float16", device)
    expected = np.array([1000 / 65536, 60000 / 65536], "float16")
    assert_same(x / 65536, expected)
    assert_same(x / [65536, 65536], expected)
    assert_same(dm.tensor([0, 0.001], "float16", device) * 1e5, np.array([0, 100.06], "float16"))
    x /= [65536]
    assert_same(x, expected)


def test_bool_takes_truth_values_but_no_numbers(device: dm.Device) -> None:
    mask = dm.tensor([True, True, True, False], device=device)
    assert (mask.sum() / 4).item() == 0.75
    assert (mask & True).tolist() == (mask + False).tolist() == (mask * [True]).tolist() == mask.tolist()
    for other in (1, 1.0, np.int8(1), [1], [1.0]):
        for operation in (operator.add, operator.mul, operator.iadd, dm.maximum):
            with pytest.raises(dm.DTypeError, match="astype"):
                operation(mask, other)
