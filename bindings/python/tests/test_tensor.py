"""Making tensors, and how they behave as Python objects."""

import array
import copy
import math
import pickle
import weakref
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import devmat as dm
from support import DTYPES, assert_same, run_python


@pytest.mark.parametrize(
    ("data", "dtype", "shape"),
    [
        ([1, 2, 3], "int64", (3,)),
        ([[1, 2.5], (True, 4)], "float32", (2, 2)),
        ([True, False], "bool", (2,)),
        (2.5, "float32", ()),
        ([], "float32", (0,)),
        ([[], []], "float32", (2, 0)),
        (range(3), "int64", (3,)),
        ([np.int8(1), np.int64(2)], "int64", (2,)),
        ([Fraction(1, 2)], "float32", (1,)),
        ([0.5, np.float64(1700000001)], "float64", (2,)),
        ([np.int64(1700000001), 0.5], "float64", (2,)),
        ([np.float32(1), 2, 0.5], "float32", (3,)),
        ([np.uint64(2**63), 1], "uint64", (2,)),
        ([np.float16(1), True], "float16", (2,)),
        ([[np.arange(3)] * 2] * 2, "int64", (2, 2, 3)),
        ([np.arange(4)[::2], np.arange(2)], "int64", (2, 2)),
        ([np.ones(2, ">i2")] * 2, "int16", (2, 2)),
        (np.ma.masked_equal([1, 2], 3), "int64", (2,)),
        (np.float64(1), "float64", ()),
        (np.ones((2, 3), ">i2"), "int16", (2, 3)),
        ([np.ones(3), np.zeros(3)], "float64", (2, 3)),
        (array.array("H", [1, 2]), "uint16", (2,)),
        (np.array([(1, 2.5), (3, 4.5)], "i1,f4")["f1"], "float32", (2,)),
    ],
)
def test_data_gives_the_dtype_and_shape(device: dm.Device, data: Any, dtype: str, shape: tuple[int, ...]) -> None:
    x = dm.tensor(data, device=device)
    assert (x.device, x.shape) == (device, shape)
    assert_same(x, np.array(data, dtype))


def endless_list() -> list[Any]:
    result: list[Any] = []
    result.append(result)
    return result


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: dm.tensor([[1, 2], [3]]), ValueError, "ragged"),
        (lambda: dm.tensor([1, [2]]), ValueError, "ragged"),
        (lambda: dm.tensor([[], 1]), ValueError, "ragged"),
        (lambda: dm.tensor([[], [[]]]), ValueError, "ragged"),
        (lambda: dm.tensor([np.ones(2), np.ones(3)]), ValueError, r"\(2,\) and \(3,\)"),
        (lambda: dm.tensor(endless_list()), ValueError, "at most 8"),
        (lambda: dm.tensor(["1"]), TypeError, "str"),
        (lambda: dm.tensor(None), TypeError, "NoneType"),
        (lambda: dm.tensor([1j]), TypeError, "complex"),
        (lambda: dm.tensor(np.ones(2, complex)), TypeError, "complex128"),
        (lambda: dm.tensor(np.array([None])), TypeError, "object"),
        (lambda: dm.tensor(np.zeros(2, "M8[s]")), TypeError, "datetime"),
        (lambda: dm.tensor([2**63]), TypeError, "int64 cannot hold the value 9223372036854775808"),
        (lambda: dm.tensor([-1], "uint8"), TypeError, "uint8 cannot hold the value -1"),
        (lambda: dm.tensor([math.nan], "int8"), TypeError, "cannot hold"),
        (lambda: dm.Tensor([1]), TypeError, r"devmat\.tensor"),  # type: ignore[call-arg]
        (lambda: dm.zeros(-1), ValueError, "negative"),
        (lambda: dm.zeros(2**70), ValueError, "too large"),
        (lambda: dm.zeros(2**40, 2**40), ValueError, "1099511627776"),
        (lambda: dm.zeros((1,) * 9), ValueError, "at most 8"),
        (lambda: dm.zeros(2.5), TypeError, "float"),  # type: ignore[arg-type]
        (lambda: dm.zeros(2, dtype="complex64"), TypeError, "complex64"),
        (lambda: dm.empty(2**55), MemoryError, "out of memory"),
        (lambda: dm.ones(2) + dm.ones(3), ValueError, r"\(2,\).*\(3,\)"),
        (lambda: dm.ones(2) + dm.tensor([1, 2]), TypeError, r"float32.*int64.*\.astype\(\)"),
        (lambda: dm.ones(2) + np.ones(2), TypeError, r"float32.*float64.*\.astype\(\)"),
        (lambda: dm.tensor([1]) * 0.5, TypeError, "int64 cannot hold the value 0.5"),
        (lambda: dm.tensor([1]) + [0.5], TypeError, "int64 cannot hold the value 0.5"),  # noqa: RUF005
        (lambda: dm.ones(2) + "1", TypeError, "unsupported operand"),
        (lambda: dm.ones(2) & dm.ones(2), TypeError, "bool tensors"),
        (lambda: dm.add(1, 2), TypeError, "must be a tensor"),
        (lambda: dm.add(dm.ones(2), "1"), TypeError, "not str"),
        (lambda: dm.ones(2, 3) @ dm.ones(4, 5), ValueError, "3 and 4"),
        (lambda: dm.ones(2).sum(2**32), IndexError, "axis 4294967296"),
        (lambda: dm.ones(2, 3)[0, 3], IndexError, "index 3 .* axis 1"),
        (lambda: dm.ones(2)[2**64], IndexError, "18446744073709551616"),
        (lambda: dm.ones(2)[0, 0], IndexError, "too many"),
        (lambda: dm.ones(2)[..., ...], IndexError, "ellipsis"),
        (lambda: dm.ones(2)[0.0], IndexError, "0.0 is not an index"),  # type: ignore[index]
        (lambda: dm.ones(2)["a"], IndexError, "'a' is not an index"),
        (lambda: dm.ones(2)[[2]], IndexError, "2"),
        (lambda: dm.ones(2, 2)[[0], [2]], IndexError, "2"),
        (lambda: dm.ones(3, 3)[[0, 1], [0, 1, 2]], IndexError, "do not match"),
        (lambda: dm.ones(2).to(dm.int8), TypeError, "astype"),  # type: ignore[arg-type]
        (lambda: dm.ones(2)[[True]], IndexError, "mask"),
        (lambda: dm.ones(2)[::0], ValueError, "zero"),
        (lambda: dm.ones(2, 3, 4).transpose((0, 1)), ValueError, "transpose: "),
        (lambda: dm.ones(2, 3).transpose(0, 2), IndexError, "axis 2"),
        (lambda: dm.norm(dm.ones(2, 2), 1), TypeError, "axis=1"),  # type: ignore[call-arg]
        (lambda: dm.ones(2, 2).norm(2), TypeError, "as an order"),  # type: ignore[call-arg]
        (lambda: dm.tensor([1]) * 2.0, TypeError, r"^multiply: .*\.astype\(devmat\.float32\)"),
        (lambda: dm.tensor([2]) ** -1, TypeError, r"^power: .*\.astype\(\)"),
        (lambda: dm.where(dm.ones(1) > 0, dm.tensor([1]), 0.5), TypeError, r"^where: .*\.astype\(devmat\.float32\)"),
        (lambda: sum(dm.ones(4) > 0), TypeError, r"^add: .*bool.*\.astype\(devmat\.int64\)"),
        (lambda: (dm.ones(4) > 0) ^ 2, TypeError, "not the number 2"),
        (lambda: dm.zeros(-1), ValueError, "^zeros: "),
        (lambda: dm.matmul(dm.ones(2, 3), dm.ones(2), out=dm.ones(2)), ValueError, "^matmul: cannot"),
        (lambda: dm.asarray(b"ab").__setitem__([0], 1), ValueError, "^assignment: .*read-only"),
        (lambda: dm.full(1, 0.5, "int8"), TypeError, "^full: "),
        (lambda: dm.tensor([1]).assign(0.5), TypeError, "^assignment: .*float dtype"),
        (lambda: dm.ones(2, 2)[:, [2]], IndexError, "^indexing: "),
        (lambda: dm.load("devmat_cpu()"), FileNotFoundError, r'load: .*"devmat_cpu\(\)"'),
        (lambda: dm.save({}, "a.npz"), TypeError, r"dict, not a path.*save\(path, data\)"),  # type: ignore[arg-type]
        (lambda: dm.ones(2).squeeze(0), ValueError, "not 1"),
        (lambda: dm.ones(2).item(), ValueError, "2 elements"),
        (lambda: bool(dm.ones(2)), ValueError, r"\.any\(\)"),
        (lambda: len(dm.ones(())), TypeError, "0 dimensions"),
        (lambda: iter(dm.ones(())), TypeError, "0 dimensions"),
        (lambda: hash(dm.ones(1)), TypeError, "unhashable"),
        (lambda: dm.ones(1).broadcast_to(3).assign(0), ValueError, r"\.clone\(\)"),
    ],
)
def test_bad_input_raises_a_fitting_error(call: Callable[[], object], error: type[Exception], words: str) -> None:
    with pytest.raises(error, match=words):
        call()


def test_a_refused_assignment_changes_nothing(device: dm.Device) -> None:
    x = dm.tensor([1, 2, 3], device=device)
    refused: list[tuple[Any, Any]] = [([0, 5], 9), ([0, 1], [7, 8, 9]), (0, 0.5), (x > 1, 0.5), (..., np.ones(3))]
    for key, value in refused:
        with pytest.raises(dm.Error):
            x[key] = value
    with pytest.raises(dm.DTypeError):
        x /= 2
    assert x.tolist() == [1, 2, 3]


def test_factories(device: dm.Device) -> None:
    with device:
        assert_same(dm.zeros(2, 3), np.zeros((2, 3), "float32"))
        assert_same(dm.ones((2, 3), np.int8), np.ones((2, 3), "int8"))  # type: ignore[arg-type]
        assert_same(dm.full(2, 7), np.full(2, 7))
        assert_same(dm.full(1, 16777217), np.full(1, 16777217))
        assert_same(dm.full(2, 7.0), np.full(2, 7, "float32"))
        assert_same(dm.full(2, True), np.full(2, True))
        assert_same(dm.full(2, np.float64(1700000001)), np.full(2, 1700000001.0))
        assert_same(dm.arange(3.0), np.arange(3, dtype="float32"))
        assert_same(dm.arange(np.int32(3)), np.arange(3))  # type: ignore[arg-type]
        assert_same(dm.arange(20_000_000, 20_000_004), np.arange(20_000_000, 20_000_004))
        assert_same(dm.arange(np.float64(2e7), 2e7 + 4), np.arange(2e7, 2e7 + 4))
        assert dm.arange(-(2**53), 2**53 + 1, 2**53).tolist() == [-(2**53), 0, 2**53]
        assert dm.arange(2, 2.6, 0.2).size == math.ceil((2.6 - 2) / 0.2) == 4
        assert_same(dm.arange(5, 0, -2, dm.int32), np.array([5, 3, 1], "int32"))
        assert_same(dm.eye(2, 3, dtype=float), np.eye(2, 3))
        made = dm.empty(2, dtype="uint8")
    assert dm.ones_like(made).device == device
    assert_same(dm.ones_like(made), np.ones(2, "uint8"))
    assert dm.tensor([1.9, -1.9], "int8", device).tolist() == [1, -1]


def test_random_numbers_follow_their_seed(device: dm.Device) -> None:
    dm.manual_seed(5)
    first, second = dm.rand(4, device=device), dm.rand(4, device=device)
    assert first.tolist() + second.tolist() == dm.rand(8, seed=5).tolist()
    assert second.tolist() == dm.rand(4, seed=5, offset=4).tolist()
    uniform = dm.rand(4000, low=2, high=4, seed=1, device=device).numpy()
    assert 2 <= uniform.min() < 2.01 and 3.99 < uniform.max() < 4
    normal = dm.randn(4000, mean=1, std=3, seed=1, device=device).numpy()
    assert (normal.mean(), normal.std()) == pytest.approx((1, 3), abs=0.2)


def test_large_integers_are_exact(device: dm.Device) -> None:
    big = 2**62 + 1
    x = dm.full(2, big, "int64", device)
    assert (x - (big - 1) + big).tolist() == [big + 1] * 2
    assert (big - x).tolist() == [0, 0]
    assert (x == big - 1).tolist() == [False, False]
    x[0] = -(2**63)
    assert (x[0].item(), int(x[1])) == (-(2**63), big)
    assert dm.tensor(2**64 - 1, "uint64", device).item() == 2**64 - 1
    assert dm.arange(big, big - 3, -1, "int64", device).tolist() == [big, big - 1, big - 2]
    assert (dm.ones(1, device=device) * 2**100).item() == 2.0**100


def test_comparing_and_dividing_take_any_number(device: dm.Device) -> None:
    x = dm.tensor([0, 255], "uint8", device)
    assert (x > -1).all() and (x < 256).all() and not (x == 256).any()
    assert (x < 0.5).tolist() == [True, False]
    assert (x / 256).tolist() == [0, 255 / 256]
    assert dm.tensor(2**63 - 1, device=device) < 2**63


def test_python_protocols(device: dm.Device) -> None:
    x = dm.tensor([[1, 2], [3, 4]], device=device)
    assert (len(x), x.ndim, x.size, x.nbytes, x.T.strides) == (2, 2, 4, 32, (1, 2))
    assert [row.tolist() for row in reversed(x)] == [[3, 4], [1, 2]]
    assert [int(value) for value in x[1]] == [3, 4]
    assert 3 in x and 5 not in x and None not in x
    assert (x == None) is False  # type: ignore[comparison-overlap]  # noqa: E711
    assert "abc"[x[0, 0]] == "b"
    assert x[np.int64(1), x[0, 0]].item() == 4
    assert (float(x[1, 1]), f"{x.mean():.2f}", f"{x[0, 0]}") == (4.0, "2.50", "1")
    assert [type(dm.ones(1, dtype=dtype, device=device).item()) for dtype in (bool, int, "bfloat16")] == [
        bool,
        int,
        float,
    ]
    assert dm.tensor([x[0, 1], x[1, 0]]).tolist() == [2, 3]
    assert abs(-x).mT.tolist() == [[1, 3], [2, 4]]
    gone = weakref.ref(x + 1)
    assert weakref.ref(x)() is x and gone() is None
    where = f", device='{device}'" if device.is_gpu else ""
    assert repr(dm.ones(2, device=device)) == f"tensor([1., 1.], dtype=float32{where})"


def test_views_share_memory_and_copies_do_not(device: dm.Device) -> None:
    x = dm.zeros(2, 3, device=device)
    views = [x.T, x[0], x[None], x.reshape(-1), x.to(str(device)), x.contiguous(), dm.asarray(x), dm.from_dlpack(x)]
    copies = [x.copy(), copy.copy(x), copy.deepcopy(x), dm.tensor(x), x.astype(x.dtype), x[[0]], +x, x.T.reshape(-1)]
    x[0] += 1
    assert [view.sum().item() for view in views] == [3] * len(views)
    assert [other.sum().item() for other in copies] == [0] * len(copies)
    assert x.to(x.device) is x and x.astype("float32", copy=False) is x


@pytest.mark.parametrize("dtype", [*DTYPES, "bfloat16"])
def test_pickling(device: dm.Device, dtype: str) -> None:
    x = dm.tensor([[0, 1, 1], [1, 0, 1]], dtype, device).T
    y, its_dtype, its_device = pickle.loads(pickle.dumps((x, x.dtype, x.device)))
    assert (y.tolist(), y.dtype, y.device) == (x.tolist(), dtype, device)
    assert its_dtype is getattr(dm, dtype) and its_device == device


def test_a_gpu_tensor_unpickles_with_no_gpu(gpu: dm.Device) -> None:
    code = f"import pickle; x = pickle.loads({pickle.dumps(dm.ones(2, device=gpu))!r}); print(x.device, x.tolist())"
    assert run_python(code, CUDA_VISIBLE_DEVICES="", DEVMAT_GPU_PLATFORM="cuda") == "cpu [1.0, 1.0]"


def test_dtypes_equal_their_other_names() -> None:
    assert dm.float32 == "float32" and dm.float32 == np.float32 and dm.bool == np.dtype(bool)
    assert dm.float32 != dm.float64 and dm.float32 != 1
    assert {dm.int8: 1}["int8"] == 1  # type: ignore[index]
    assert (repr(dm.bfloat16), dm.bfloat16.itemsize, dm.bfloat16.kind) == ("devmat.bfloat16", 2, "f")


def test_masked_elements_are_refused_on_every_way_in(tmp_path: Path) -> None:
    masked = np.ma.masked_equal([10.0, -9999], -9999)
    x = dm.zeros(2, dtype="float64")
    calls: list[Callable[[Any], object]] = [dm.tensor, dm.asarray, dm.from_dlpack, x.assign, x.__add__]
    calls += [lambda a: dm.tensor([a, a]), lambda a: dm.tensor(list(a)), lambda a: dm.save(tmp_path / "a.npy", a)]
    calls += [lambda a: np.add(a[1], x), lambda a: dm.full(2, a[1]), lambda a: x[a > 0]]
    for call in calls:
        with pytest.raises(ValueError, match=r"masked.*\.filled"):
            call(masked)


def test_two_integers_swap_axes_and_a_sequence_permutes() -> None:
    for shape in ((2, 3), (2, 3, 4)):
        array = np.arange(math.prod(shape)).reshape(shape)
        for pair in ((-2, -1), (0, 1), (1, 0), (0, 0)):
            assert_same(dm.asarray(array).transpose(*pair), array.swapaxes(*pair))
        assert_same(dm.asarray(array).transpose(range(len(shape))), array)
    assert_same(dm.asarray(array).transpose(2, 0, 1), array.transpose(2, 0, 1))


def test_a_few_elements_of_a_large_view_take_little_memory(device: dm.Device) -> None:
    array = np.arange(1_200_000, dtype="int32").reshape(400, 3000)
    x = dm.tensor(array, device=device)
    pairs = [(x.T, array.T), (x[::-2, 5:], array[::-2, 5:])]
    pairs.append((x[0].broadcast_to((10**9, 3000)), np.broadcast_to(array[0], (10**9, 3000))))
    device.set_memory_limit(int(device.get("live_bytes")) + 100_000)
    try:
        for view, expected in pairs:
            assert_same(view[[1, -2], [-3, 4]], expected[[1, -2], [-3, 4]])
    finally:
        device.set_memory_limit(0)
    with pytest.raises(IndexError, match="3000"):
        x[[0], [3000]].tolist()


def test_the_wrong_device_names_both_cures(gpu: dm.Device) -> None:
    with pytest.raises(ValueError, match=r"^model\(x\): .*x\.to\(\) or model\.to\(\)"):
        dm.nn.Linear(2, 2, device=gpu)(dm.ones(1, 2))
