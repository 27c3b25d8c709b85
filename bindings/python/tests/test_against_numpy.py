"""Every operation, on drawn shapes, strides and dtypes, beside NumPy."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
from hypothesis import assume, given, strategies as st
from hypothesis.extra import numpy as arrays

import devmat as dm
from support import DTYPES, FLOATS, INTEGERS, Array, assert_same, shapes, strided, values

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
NUMBERS = FLOATS + INTEGERS
erf = np.vectorize(math.erf, otypes=[float])

UNARY: dict[str, Callable[[Array], Any]] = {
    "negative": np.negative,
    "abs": np.abs,
    "relu": lambda x: np.maximum(x, 0),
    "sqrt": np.sqrt,
    "exp": np.exp,
    "log": np.log,
    "tanh": np.tanh,
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "gelu": lambda x: x * (1 + erf(x / math.sqrt(2))) / 2,
}
OPERATORS = {
    "add": "add",
    "subtract": "sub",
    "multiply": "mul",
    "divide": "truediv",
    "power": "pow",
    "minimum": None,
    "maximum": None,
    "equal": "eq",
    "not_equal": "ne",
    "less": "lt",
    "less_equal": "le",
    "greater": "gt",
    "greater_equal": "ge",
}


def wide(array: Array) -> Array:
    return array.astype(np.float64) if array.dtype.kind == "f" else array


@pytest.mark.parametrize("name", UNARY)
@given(data=st.data(), shape=shapes)
def test_functions(device: dm.Device, name: str, data: st.DataObject, shape: tuple[int, ...]) -> None:
    dtype = data.draw(st.sampled_from(NUMBERS if name in ("negative", "abs", "relu") else FLOATS))
    array = values(data, shape, dtype)
    expected = np.asarray(UNARY[name](wide(array))).astype(dtype)
    x = strided(data, array, device)
    assert_same(getattr(dm, name)(x), expected, 4)
    assert getattr(x, name)(out=x) is x
    assert_same(x, expected, 4)


@pytest.mark.parametrize("name", OPERATORS)
@given(data=st.data(), pair=arrays.mutually_broadcastable_shapes(num_shapes=2, max_dims=3, min_side=0, max_side=4))
def test_arithmetic(device: dm.Device, name: str, data: st.DataObject, pair: Any) -> None:
    dtype = data.draw(st.sampled_from(NUMBERS if name in ("subtract", "power") else DTYPES))
    a, b = (values(data, shape, dtype) for shape in pair.input_shapes)
    number = values(data, (), dtype)
    if name == "power" and dtype in INTEGERS:  # NumPy refuses negative powers
        a, b, number = (np.asarray(array % 7) for array in (a, b, number))
    x, y = strided(data, a, device), strided(data, b, device)
    reference, symbol = getattr(np, name), OPERATORS[name]
    for function in [getattr(dm, name), *([getattr(operator, symbol)] if symbol else [])]:
        assert_same(function(x, y), reference(a, b), 4)
        assert_same(function(x, number.item()), reference(a, number), 4)
        assert_same(function(number[()], y), reference(number, b), 4)
    expected = reference(a, b)
    if hasattr(operator, f"i{symbol}") and (expected.shape, expected.dtype) == (a.shape, a.dtype):
        assert getattr(operator, f"i{symbol}")(x, y) is x
        assert_same(x, expected, 4)


@given(data=st.data(), shape=shapes, symbol=st.sampled_from(["and_", "or_", "xor", "iand", "ior", "ixor"]))
def test_logic_and_where(device: dm.Device, data: st.DataObject, shape: tuple[int, ...], symbol: str) -> None:
    a, b, c = values(data, shape, "bool"), values(data, shape, "bool"), values(data, shape[1:], "float32")
    x, y, z = (strided(data, array, device) for array in (a, b, c))
    assert_same(~x, ~a)
    assert_same(dm.where(x, z, 0), np.where(a, c, 0))
    assert_same(dm.where(x, 1, 0.5), np.where(a, 1, 0.5).astype("float32"))
    assert_same(getattr(operator, symbol)(x, y), getattr(operator, symbol)(a, b))


@pytest.mark.parametrize("name", ["sum", "mean", "min", "max", "argmin", "argmax", "norm", "any", "all"])
@given(data=st.data(), shape=shapes, dtype=st.sampled_from(DTYPES), keepdims=st.booleans())
def test_reductions(
    device: dm.Device, name: str, data: st.DataObject, shape: tuple[int, ...], dtype: str, keepdims: bool
) -> None:
    array = values(data, shape, dtype)
    if name in ("mean", "norm") and dtype in INTEGERS:
        array = np.asarray(array % 100)
    axes: list[st.SearchStrategy[Any]] = [st.none()]
    axes += [st.integers(-len(shape), len(shape) - 1)] if shape else []
    axes += [] if name.startswith("arg") else [arrays.valid_tuple_axes(len(shape))]
    axis = data.draw(st.one_of(axes))
    x = strided(data, array, device)
    try:
        if name == "norm":
            squares: Any = array.astype(float) ** 2
            expected = np.sqrt(squares.sum(axis, keepdims=keepdims))
        else:
            expected = getattr(np, name)(wide(array), axis, keepdims=keepdims)
    except ValueError:  # the least of no elements
        with pytest.raises(ValueError):
            getattr(x, name)(axis=axis)
        return
    if dtype in FLOATS and expected.dtype.kind == "f":
        expected = expected.astype(dtype)
    assert_same(getattr(x, name)(axis=axis, keepdims=keepdims), expected, 32)
    out = strided(data, np.zeros_like(expected), device)
    assert_same(getattr(dm, name)(x, axis=axis, keepdims=keepdims, out=out), expected, 32)


@given(data=st.data(), shape=arrays.array_shapes(max_dims=3, max_side=5), dtype=st.sampled_from(FLOATS))
def test_softmax_and_top_k(device: dm.Device, data: st.DataObject, shape: tuple[int, ...], dtype: str) -> None:
    array = values(data, shape, dtype)
    axis = data.draw(st.integers(-len(shape), len(shape) - 1))
    x = strided(data, array, device)
    expected = np.exp(wide(array)) / np.exp(wide(array)).sum(axis, keepdims=True)
    assert_same(x.softmax(axis), expected.astype(dtype), 8)
    assert_same(dm.log_softmax(x, axis), np.log(expected).astype(dtype), 8)

    k, largest = data.draw(st.integers(0, shape[axis])), data.draw(st.booleans())
    order = np.argsort(-array if largest else array, axis, kind="stable").take(range(k), axis)
    top, indices = x.top_k(k, axis, largest=largest)
    assert_same(indices, order)
    assert_same(top, np.take_along_axis(array, order, axis))
    out = dm.zeros_like(top), dm.zeros_like(indices)
    dm.top_k(x, k, axis, largest=largest, out=out)
    assert_same(out[1], order)


@given(
    data=st.data(),
    pair=arrays.mutually_broadcastable_shapes(signature=np.matmul.signature, max_dims=2, min_side=0, max_side=5),
    dtype=st.sampled_from(FLOATS),
)
def test_products(device: dm.Device, data: st.DataObject, pair: Any, dtype: str) -> None:
    a, b, c = (values(data, shape, dtype) for shape in (*pair.input_shapes, pair.result_shape))
    x, y, z = (strided(data, array, device) for array in (a, b, c))
    product = wide(a) @ wide(b)
    assert_same(x @ y, product.astype(dtype), 64)
    assert_same(dm.gemm(x, y, z, alpha=2, beta=-1), (2 * product - c).astype(dtype), 128)
    assert_same(dm.matmul(x, y, out=z), product.astype(dtype), 64)
    if product.shape == a.shape:
        x @= y
        assert_same(x, product.astype(dtype), 64)


@given(
    data=st.data(),
    sizes=st.tuples(*[st.integers(1, 20)] * 3),
    dtype=st.sampled_from(FLOATS),
    activation=st.sampled_from([None, "relu", "gelu"]),
)
def test_linear_layers_and_packed_operands(
    device: dm.Device, data: st.DataObject, sizes: tuple[int, int, int], dtype: str, activation: Any
) -> None:
    rows, inputs, outputs = sizes
    a, w, b = (values(data, shape, dtype) for shape in ((rows, inputs), (outputs, inputs), (outputs,)))
    x, weight, bias = (strided(data, array, device) for array in (a, w, b))
    product = wide(a) @ wide(w).T
    expected = (UNARY[activation](product + b) if activation else product + b).astype(dtype)
    out = dm.zeros(rows, outputs, dtype=dtype, device=device)
    for operand in (weight, dm.pack_weight(weight)):
        assert_same(dm.linear(x, operand, bias, activation=activation), expected, 256)
        assert_same(dm.linear(x, operand, out=out.assign(0)), product.astype(dtype), 256)
    assert_same(x @ dm.pack(weight.T), product.astype(dtype), 256)
    assert_same(dm.gemm(x, dm.pack(weight.T), out, alpha=2), (2 * product).astype(dtype), 512)


@given(data=st.data(), shape=shapes, source=st.sampled_from(DTYPES), target=st.sampled_from(DTYPES))
def test_casts(device: dm.Device, data: st.DataObject, shape: tuple[int, ...], source: str, target: str) -> None:
    array = values(data, shape, source)
    array = np.asarray(abs(array)) if source in FLOATS and target.startswith("u") else array
    x = strided(data, array, device)
    assert_same(x.astype(target), array.astype(target))
    assert_same(dm.empty_like(x, target).cast_from(x), array.astype(target))
    assert x.tolist() == array.tolist()
    if array.size:
        assert_same(dm.tensor(array.tolist(), source, device), array)


@given(data=st.data(), shape=shapes)
def test_shapes_and_joins(device: dm.Device, data: st.DataObject, shape: tuple[int, ...]) -> None:
    array = values(data, shape, "int16")
    x = strided(data, array, device)
    order = data.draw(st.permutations(range(len(shape))))
    assert_same(x.T, array.T)
    assert_same(x.transpose(order), array.transpose(order))
    assert_same(x.reshape(shape[::-1]), array.reshape(shape[::-1]))
    assert_same(x.flatten(), array.flatten())
    assert_same(x.squeeze(), array.squeeze())
    assert_same(x.unsqueeze(-1).squeeze(-1), array)
    assert_same(dm.broadcast_to(x, (2, *shape)), np.broadcast_to(array, (2, *shape)))
    assert_same(dm.stack([x, -x], -1), np.stack([array, -array], -1))
    assume(shape)
    assert_same(x.swapaxes(0, -1), array.swapaxes(0, -1))
    assert_same(dm.concatenate([x, +x], order[0]), np.concatenate([array, array], order[0]))


def check_key(data: st.DataObject, device: dm.Device, shape: tuple[int, ...], key: Any, our_key: Any) -> None:
    array = values(data, shape, "int32")
    x = strided(data, array, device)
    assert_same(x[our_key], array[key])
    value = values(data, np.shape(array[key])[data.draw(st.integers(0, 2)) :], "int32")
    array[key] = value
    x[our_key] = dm.tensor(value, device=device)
    assert_same(x, array)
    array[key] = x[our_key] = 7
    assert_same(x, array)


@given(data=st.data(), shape=shapes)
def test_basic_indexing(device: dm.Device, data: st.DataObject, shape: tuple[int, ...]) -> None:
    key = data.draw(arrays.basic_indices(shape, allow_newaxis=True, max_dims=8))
    check_key(data, device, shape, key, key)


@pytest.mark.parametrize("form", ["array", "list", "tensor"])
@given(data=st.data(), shape=arrays.array_shapes(max_dims=4, max_side=3))
def test_indexing_with_arrays(device: dm.Device, form: str, data: st.DataObject, shape: tuple[int, ...]) -> None:
    index_shape = data.draw(arrays.array_shapes(max_dims=2, max_side=3))
    key: list[Any] = []
    for size in shape[: data.draw(st.integers(1, len(shape)))]:
        integers = st.integers(-size, size - 1)
        key += data.draw(st.sampled_from([[], [], [None]]))
        key.append(
            data.draw(st.one_of(arrays.arrays("int64", index_shape, elements=integers), integers, st.slices(size)))
        )
    convert: Any = {"array": np.asarray, "list": np.ndarray.tolist, "tensor": lambda a: dm.tensor(a, "int8", device)}[
        form
    ]
    ours = tuple(convert(part) if isinstance(part, np.ndarray) else part for part in key)
    check_key(data, device, shape, tuple(key), ours)


@given(data=st.data(), shape=shapes)
def test_indexing_with_masks(device: dm.Device, data: st.DataObject, shape: tuple[int, ...]) -> None:
    first = data.draw(st.integers(0, len(shape)))
    last = data.draw(st.integers(first, len(shape)))
    mask = values(data, shape[first:last], "bool")
    before = (...,) if last == len(shape) else (slice(None),) * first
    check_key(data, device, shape, (*before, mask), (*before, dm.tensor(mask, device=device)))
