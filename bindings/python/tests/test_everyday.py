"""Rounding, variances, running sums, sorts, scatters and triangles beside NumPy, with special values."""

import contextlib
import runpy
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from hypothesis import given, strategies as st
from hypothesis.extra import numpy as arrays

import devmat as dm
from support import DTYPES, FLOATS, INTEGERS, Array, assert_same, shapes, strided, values

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
NUMBERS = FLOATS + INTEGERS
SPECIAL = [0.0, -0.0, 0.5, -0.5, 1.5, 2.5, -1.0, 0.1, 3.0, 6e4, 1e-7, 1e30, -1e-42, np.inf, -np.inf, np.nan, -np.nan]
lines = arrays.array_shapes(max_dims=3, min_side=0, max_side=11)


def special(data: st.DataObject, shape: tuple[int, ...], dtype: str) -> Array:
    array = values(data, shape, dtype)
    if dtype not in FLOATS:
        return array
    random = np.random.default_rng(data.draw(st.integers(0, 2**32)))
    return np.where(random.random(shape) < 0.3, random.choice(SPECIAL, shape), array).astype(dtype)


def assert_same_zeros(tensor: dm.Tensor, expected: Any, roundings: float = 0) -> None:
    assert_same(tensor, expected, roundings)
    np.testing.assert_array_equal(np.signbit(tensor.numpy()) & (expected == 0), np.signbit(expected) & (expected == 0))


@pytest.mark.parametrize("name", ["sin", "cos", "floor", "ceil", "round", "sign", "isnan", "isfinite"])
@given(data=st.data(), shape=shapes)
def test_functions(device: dm.Device, name: str, data: st.DataObject, shape: tuple[int, ...]) -> None:
    array = special(data, shape, data.draw(st.sampled_from(FLOATS if name in ("sin", "cos") else NUMBERS)))
    result = getattr(dm, name)(strided(data, array, device))
    assert_same_zeros(result, getattr(np, name)(array), 4 if name in ("sin", "cos") else 0)


@pytest.mark.parametrize("dtype", NUMBERS)
def test_floor_division_and_remainder(device: dm.Device, dtype: str) -> None:
    random = np.random.default_rng(1)
    if dtype in FLOATS:
        corners = np.array([*SPECIAL, *(random.normal(size=20) * 10.0 ** random.integers(-9, 9, 20))], dtype)
        b = random.normal(size=3000).astype(dtype)
        a = (b * random.integers(-999, 999, 3000) + random.choice([0, 0.3], 3000)).astype(dtype)  # many on an edge
    else:
        corners = np.array([np.iinfo(dtype).min, np.iinfo(dtype).max, 0, 1, 2, 7], dtype)
        corners = np.concatenate([corners, -corners])
        a, b = (random.integers(0, 2**64, (2, 3000), np.uint64) >> random.integers(0, 64, (2, 3000), np.uint64)).astype(
            dtype
        )
    for left, right in (
        (corners[:, None], corners),
        (a, b),
        (a // 2 if dtype in FLOATS else a.astype("int32").astype(dtype), b % 100 + 1),
    ):
        x, y = dm.tensor(left, device=device), dm.tensor(right, device=device)
        assert_same_zeros(x // y, left // right)
        assert_same_zeros(x % y, left % right)
        assert_same(x % 3, left % 3)
        assert_same(100 // y, 100 // right)


@given(data=st.data(), shape=shapes, dtype=st.sampled_from(NUMBERS))
def test_clip(device: dm.Device, data: st.DataObject, shape: tuple[int, ...], dtype: str) -> None:
    array, other = special(data, shape, dtype), special(data, shape[1:], dtype)
    x = strided(data, array, device)
    assert_same(x.clip(strided(data, other, device), 2), array.clip(other, 2))
    assert_same(x.clip(None, strided(data, other, device)), array.clip(None, other))
    bounds: list[Any] = [(1, 2), (2, 1), (None, 1), (1, None), (-300, 300), (None, None)]
    low, high = data.draw(st.sampled_from(bounds))
    assert_same(dm.clip(x, low, high, out=x), array.clip(low, high))


def test_a_refused_clip_changes_nothing(device: dm.Device) -> None:
    x = dm.arange(4, device=device)
    with pytest.raises(dm.DTypeError, match=r"clip: int64 cannot hold the value 2\.5"):
        x.clip(1, 2.5, out=x)
    assert x.tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("name", ["var", "std", "prod"])
@given(data=st.data(), shape=lines, dtype=st.sampled_from(DTYPES), keepdims=st.booleans())
def test_reductions(
    device: dm.Device, name: str, data: st.DataObject, shape: tuple[int, ...], dtype: str, keepdims: bool
) -> None:
    array = values(data, shape, dtype)
    if dtype in FLOATS and array.size:
        array.flat[-1] = data.draw(st.sampled_from([1, 1, 1, 0, np.inf, np.nan]))
    axis = data.draw(st.none() | arrays.valid_tuple_axes(len(shape)))
    options = {} if name == "prod" else {"correction": data.draw(st.sampled_from([0, 1, 1.5]))}
    expected = getattr(np, name)(array.astype(float) if dtype in FLOATS else array, axis, keepdims=keepdims, **options)
    result = getattr(dm, name)(strided(data, array, device), axis, keepdims=keepdims, **options)
    assert_same(result, expected.astype(dtype) if dtype in FLOATS else expected, 64)


@pytest.mark.parametrize(("dtype", "mean"), [("float32", 1e6), ("float64", 1e14)])
@pytest.mark.parametrize("shape", [(70_001,), (3000, 20), (20, 3000)])
def test_a_variance_is_stable_with_a_large_mean(
    device: dm.Device, dtype: str, mean: float, shape: tuple[int, ...]
) -> None:
    array = np.random.default_rng(2).normal(mean, 1, shape).astype(dtype)
    x = dm.tensor(array, device=device)
    for axis in (0, -1):
        assert_same(x.var(axis), (array.astype(float) - mean).var(axis).astype(dtype), 16)
    assert dm.full(shape, 0.1 + mean, dtype, device).std().item() == 0


def test_a_product_does_not_overflow_on_the_way(device: dm.Device) -> None:
    for dtype, factor in (("float32", 2.0**100), ("float64", 2.0**1000)):
        x = dm.tensor([factor, 1 / factor] * 3000 + [3], dtype, device)
        assert x.prod().item() == dm.sort(x).prod().item() == 3
        assert x[:, None].broadcast_to((6001, 9)).clone().prod(0).tolist() == [3] * 9
        assert (x[:-1:2].prod().item(), x[1::2].prod().item()) == (np.inf, 0)


@given(data=st.data(), shape=lines, dtype=st.sampled_from(DTYPES), initial=st.booleans())
def test_cumulative_sum(
    device: dm.Device, data: st.DataObject, shape: tuple[int, ...], dtype: str, initial: bool
) -> None:
    array = values(data, shape, dtype)
    if dtype in FLOATS and array.size:
        array.flat[array.size // 2] = data.draw(st.sampled_from([1, np.inf, np.nan]))
    axis = data.draw(st.integers(-len(shape), len(shape) - 1))
    exact = np.cumulative_sum(array.astype(float) if dtype in FLOATS else array, axis=axis, include_initial=initial)
    expected = exact.astype(dtype) if dtype in FLOATS else exact
    x, out = strided(data, array, device), strided(data, np.zeros_like(expected), device)
    assert_same(dm.cumulative_sum(x, axis=axis, include_initial=initial), expected, 32)
    assert_same(x.cumsum(axis, include_initial=initial, out=out), expected, 32)
    assert x.cumsum().shape == (array.size,)


@given(data=st.data(), shape=lines, dtype=st.sampled_from(DTYPES), descending=st.booleans())
def test_sorts(device: dm.Device, data: st.DataObject, shape: tuple[int, ...], dtype: str, descending: bool) -> None:
    array = special(data, shape, dtype)
    axis = data.draw(st.integers(-len(shape), len(shape) - 1))
    order = np.argsort(array, axis, kind="stable")
    if descending:
        order = shape[axis] - 1 - np.flip(np.argsort(np.flip(array, axis), axis, kind="stable"), axis)
    x = strided(data, array, device)
    assert_same(x.argsort(axis, descending=descending), order)
    assert_same(x.argsort(axis, descending=descending, out=strided(data, np.zeros_like(order), device)), order)
    assert_same(dm.sort(x, axis, descending=descending), np.take_along_axis(array, order, axis))
    assert_same(dm.sort(x, axis, descending=descending, out=x), np.take_along_axis(array, order, axis))


@given(data=st.data(), shape=arrays.array_shapes(max_dims=3, max_side=5), dtype=st.sampled_from(DTYPES))
def test_repeated_indices(device: dm.Device, data: st.DataObject, shape: tuple[int, ...], dtype: str) -> None:
    array = values(data, shape, dtype)
    indices = data.draw(
        arrays.arrays("int32", lines.filter(lambda s: len(s) < 3), elements=st.integers(-shape[0], shape[0] - 1))
    )
    rows = values(data, (indices.shape + shape[1:])[data.draw(st.integers(0, 1)) :], dtype)
    x, index, y = (strided(data, part, device) for part in (array, indices, rows))
    expected = array.astype(float if dtype in FLOATS else dtype)
    np.add.at(expected, indices, np.broadcast_to(rows, indices.shape + shape[1:]))
    x.add_rows(index, y)
    assert_same(x, expected.astype(dtype), 1 if dtype == "float16" else 128)
    x.assign(array)[index] = y
    array[indices] = rows
    assert_same(x, array)


@given(data=st.data(), shape=shapes.filter(len), dtype=st.sampled_from(DTYPES))
def test_nonzero(device: dm.Device, data: st.DataObject, shape: tuple[int, ...], dtype: str) -> None:
    array = special(data, shape, dtype)
    for ours, theirs in zip(dm.nonzero(strided(data, array, device)), np.nonzero(array), strict=True):
        assert_same(ours, theirs)


@given(
    data=st.data(),
    shape=arrays.array_shapes(min_dims=2, max_dims=3, min_side=0),
    dtype=st.sampled_from(DTYPES),
    k=st.integers(-7, 7),
)
def test_diagonals_and_triangles(
    device: dm.Device, data: st.DataObject, shape: tuple[int, ...], dtype: str, k: int
) -> None:
    array = special(data, shape, dtype)
    x = strided(data, array, device)
    assert_same(dm.tril(x, k=k), np.tril(array, k))
    assert_same(dm.triu(x, k=k), np.triu(array, k))
    assert_same(x.diagonal(k), np.linalg.diagonal(array, offset=k))
    assert_same(x.trace(k), np.linalg.trace(array, offset=k), 16)
    assert_same(dm.diag(x if x.ndim == 2 else x.flatten(), k), np.diag(array if x.ndim == 2 else array.ravel(), k))


def test_the_diagonal_of_diag_cannot_be_written(device: dm.Device) -> None:
    x = dm.zeros(2, 2, device=device)
    with pytest.raises(dm.InvalidArgumentError, match="read-only"):
        dm.diag(x).assign(1)
    x.diagonal().assign(1)
    assert x.tolist() == [[1, 0], [0, 1]]


@given(data=st.data(), size=st.integers(0, 9), dtype=st.sampled_from(DTYPES))
def test_dot_and_outer(device: dm.Device, data: st.DataObject, size: int, dtype: str) -> None:
    a, b, c = values(data, (size,), dtype), values(data, (size,), dtype), special(data, (2, size), dtype)
    x, y, z = (strided(data, array, device) for array in (a, b, c))
    assert_same(dm.dot(x, y), np.dot(a, b), 32)
    assert_same(dm.outer(x, z), np.outer(a, c))


@given(start=st.floats(-1e6, 1e6), stop=st.floats(-1e6, 1e6), num=st.integers(0, 40), endpoint=st.booleans())
def test_linspace(device: dm.Device, start: float, stop: float, num: int, endpoint: bool) -> None:
    result = dm.linspace(start, stop, num, dtype="float64", device=device, endpoint=endpoint).numpy()
    np.testing.assert_allclose(result, np.linspace(start, stop, num, endpoint=endpoint), rtol=0, atol=1e-9)
    assert num < 2 or not endpoint or (result[0], result[-1]) == (start, stop)
    assert_same(dm.linspace(-4, 4, 4, dtype="int32", device=device), np.linspace(-4, 4, 4, dtype="int32"))


@given(data=st.data(), shape=shapes, dtype=st.sampled_from(["float32", "float64", "uint8"]), equal_nan=st.booleans())
def test_isclose(device: dm.Device, data: st.DataObject, shape: tuple[int, ...], dtype: str, equal_nan: bool) -> None:
    a = special(data, shape, dtype)
    b = np.asarray(np.where(values(data, shape, "bool"), a * 1.000001, special(data, shape, dtype)), dtype)
    x, y = strided(data, a, device), strided(data, b, device)
    assert_same(dm.isclose(x, y, equal_nan=equal_nan), np.isclose(a, b, equal_nan=equal_nan))
    assert dm.allclose(x, y, equal_nan=equal_nan) is np.allclose(a, b, equal_nan=equal_nan)
    assert dm.allclose(x, a.tolist() if a.size else x, equal_nan=True)


@pytest.mark.parametrize("stray", [False, True])
def test_kmeans_agrees_with_scikit_learn_and_reads_one_number_an_iteration(device: dm.Device, stray: bool) -> None:
    cluster = pytest.importorskip("sklearn.cluster")
    example = runpy.run_path(str(Path(__file__).parents[3] / "examples/kmeans.py"))
    x = example["blobs"](1000, 4, 5, device).astype("float64")
    start = x[:6].clone()
    start[2] += 100 * stray  # a cluster that begins empty
    device.reset_statistics()
    centers, labels, iterations = example["lloyd"](x, start, 12)
    assert not device.is_gpu or device.get("bytes_out") == 8 * iterations
    theirs = cluster.KMeans(6, init=start.numpy(), n_init=1, max_iter=12, tol=0, algorithm="lloyd").fit(x.numpy())
    assert (iterations, labels.tolist()) == (theirs.n_iter_, theirs.labels_.tolist())
    assert_same(centers, theirs.cluster_centers_, 1000)


@pytest.mark.parametrize("size", [3, 2000])
def test_a_bad_index_in_a_tensor_writes_no_other_element(device: dm.Device, size: int) -> None:
    x = dm.zeros(2, size, device=device)
    with pytest.raises(IndexError):
        x[dm.tensor([0], device=device), dm.tensor([size], device=device)] = 1
        x.tolist()
    with contextlib.suppress(IndexError):  # a GPU reports each call that met it
        device.synchronize()
    assert x.sum().item() == 0


def test_assignment_through_index_arrays_that_lie_apart(device: dm.Device) -> None:
    array = np.zeros((3, 4, 5), "float32")
    x = dm.tensor(array, device=device)[::-1, ::-1]
    array[[0, 2], :, [1, -1]] = x[[0, 2], :, [1, -1]] = np.arange(8, dtype="float32").reshape(2, 4)
    assert_same(x, array)
