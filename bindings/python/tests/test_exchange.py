"""Sharing memory with NumPy and PyTorch, in both directions."""

import ctypes
import gc
import hashlib
import sys
import time
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np
import pytest

import devmat as dm
from support import DTYPES, Array, assert_same


class Legacy:
    """A producer and consumer from before DLPack 1.0."""

    def __init__(self, source: Any) -> None:
        self.source = source

    def __dlpack__(self, stream: int | None = None) -> Any:
        return self.source.__dlpack__(stream=stream)

    def __dlpack_device__(self) -> Any:
        return self.source.__dlpack_device__()


def views(dtype: str) -> list[Array]:
    base = (np.arange(24) % 5).astype(dtype).reshape(2, 3, 4)
    return [base, base.T, base[::-1, 1:, ::2], base[:, :1], base[1, 2, 3, ...], base[:0]]


@pytest.mark.parametrize("dtype", DTYPES)
def test_numpy_shares_memory_both_ways(dtype: str) -> None:
    for array in views(dtype):
        for x in (dm.asarray(array), dm.from_dlpack(array), dm.from_dlpack(Legacy(array))):
            assert_same(x, array)
            for back in (np.asarray(x), x.numpy(), np.from_dlpack(x), np.from_dlpack(Legacy(x))):
                assert back.dtype == array.dtype and np.array_equal(back, array)
                assert array.size == 0 or back.ctypes.data == array.ctypes.data
        assert not np.shares_memory(dm.tensor(array).numpy(), array)
        assert not np.shares_memory(np.array(dm.asarray(array)), array)


@pytest.mark.parametrize("dtype", [*DTYPES, "bfloat16"])
def test_pytorch_shares_memory_both_ways(dtype: str) -> None:
    torch = pytest.importorskip("torch")
    theirs = torch.tensor([[0, 1, 1], [1, 0, 0]]).to(getattr(torch, dtype)).T
    ours = dm.from_dlpack(theirs)
    back = torch.from_dlpack(ours)
    assert ours.data_ptr() == theirs.data_ptr() == back.data_ptr()
    assert (ours.dtype.name, ours.tolist(), back.dtype, back.stride()) == (dtype, theirs.tolist(), theirs.dtype, (1, 3))
    ours[0, 0] = 1
    assert theirs[0, 0].item() == 1
    assert dm.zeros(1, dtype=theirs.dtype, device=theirs.device).dtype == dtype


def test_a_pytorch_parameter_and_capsule_convert() -> None:
    torch = pytest.importorskip("torch")
    assert dm.tensor(torch.nn.Parameter(torch.ones(2))).tolist() == [1, 1]
    capsule = torch.utils.dlpack.to_dlpack(torch.arange(3))
    assert dm.from_dlpack(capsule).tolist() == [0, 1, 2]
    with pytest.raises(TypeError, match="not been used"):
        dm.from_dlpack(capsule)


@pytest.mark.parametrize("convert", [dm.asarray, dm.from_dlpack])
def test_read_only_memory_stays_so(convert: Any) -> None:
    array = np.ones(3)
    array.flags.writeable = False
    x = convert(array)
    assert x.is_read_only and x[1:].is_read_only and x.sum().item() == 3
    with pytest.raises(ValueError, match="read-only"):
        x += 1
    assert not np.asarray(x).flags.writeable and not np.from_dlpack(x).flags.writeable
    with pytest.raises(BufferError, match="read-only"):
        x.__dlpack__()
    assert not np.asarray(dm.ones(1).broadcast_to(3)).flags.writeable


@pytest.mark.parametrize("convert", [dm.asarray, dm.from_dlpack])
def test_the_owner_lives_as_long_as_any_view(convert: Any) -> None:
    array = np.arange(4.0)
    alive = weakref.ref(array)
    back = np.asarray(convert(array)[1:])
    unused_capsule = convert(array).__dlpack__(max_version=(1, 0))
    del array
    gc.collect()
    assert alive() is not None and back.tolist() == [1, 2, 3]
    del back, unused_capsule
    assert alive() is None


@pytest.mark.parametrize("convert", [dm.asarray, dm.from_dlpack])
def test_the_last_reference_may_go_on_a_foreign_thread(convert: Any) -> None:
    array = np.ones(3)
    alive = weakref.ref(array)
    capsule = convert(array).__dlpack__(max_version=(1, 0))
    del array
    api = ctypes.PyDLL(None)  # its calls keep the GIL
    api.PyCapsule_GetPointer.restype = ctypes.c_void_p
    managed = api.PyCapsule_GetPointer(ctypes.py_object(capsule), b"dltensor_versioned")
    api.PyCapsule_SetName(ctypes.py_object(capsule), None)
    deleter = ctypes.c_void_p.from_address(managed + 16)
    thread = ctypes.c_void_p()
    assert api.pthread_create(ctypes.byref(thread), None, deleter, ctypes.c_void_p(managed)) == 0
    assert api.pthread_join(thread, None) == 0
    for _ in range(1000):
        if alive() is not None:
            time.sleep(0.001)
    assert alive() is None


def test_numpy_functions_and_scalars() -> None:
    x = dm.tensor([1.0, 4.0])
    array = np.ones(2, "float32")
    assert_same(np.float64(2) * x, np.array([2, 8], "float32"))
    assert_same(x + array, np.array([2, 5], "float32"))
    assert isinstance(np.sqrt(x), np.ndarray) and np.sqrt(x).tolist() == [1, 2]
    assert (float(np.sum(x)), float(np.mean(x)), int(np.argmax(x)), np.allclose(x, [1, 4])) == (5, 2.5, 1, True)
    same = array
    array += x
    assert same.tolist() == [2, 5]
    with pytest.raises(TypeError, match="astype"):
        np.asarray(x.astype(dm.bfloat16))


def test_the_buffer_protocol() -> None:
    x = dm.tensor([[1, 2], [3, 4]], "uint8")
    assert memoryview(x.T).tobytes() == bytes([1, 3, 2, 4])
    assert hashlib.sha1(x).digest() == hashlib.sha1(bytes([1, 2, 3, 4])).digest()
    with pytest.raises(BufferError, match="contiguous"):
        hashlib.sha1(x.T)
    unaligned = np.frombuffer(b"\0" + np.array([1, 2], "float32").tobytes(), "float32", offset=1)
    assert dm.asarray(unaligned).tolist() == [1, 2]
    for data, dtype in ((unaligned, None), (np.ones(2, ">f4"), None), ([1], None), (x, "int8")):
        with pytest.raises(ValueError, match="copy is False"):
            dm.asarray(data, dtype, copy=False)


def test_a_raw_pointer_can_be_wrapped(device: dm.Device) -> None:
    owner = dm.arange(6.0, device=device)
    x = dm.from_pointer(owner.access(), (2, 2), "float32", device, strides=(1, 3), owner=owner)
    del owner
    assert x.tolist() == [[0, 3], [1, 4]]


def test_numpy_never_reads_a_gpu_by_itself(gpu: dm.Device) -> None:
    x = dm.ones(2, device=gpu)
    for convert in (np.asarray, np.exp, lambda x: np.ones(2) + x):
        with pytest.raises(TypeError, match=r"gpu:0.*\.numpy\(\)"):
            convert(x)
    assert x.numpy().tolist() == np.from_dlpack(x, device="cpu").tolist() == [1, 1]
    with pytest.raises(BufferError):
        x.__dlpack__(dl_device=(1, 0), copy=False)


def test_host_data_may_change_once_it_is_copied(gpu: dm.Device) -> None:
    array = np.ones(1000)
    x = dm.tensor(array, device=gpu)
    array[:] = 0
    assert x.sum().item() == 1000


@pytest.mark.usefixtures("cuda")
def test_dlpack_orders_the_consumers_stream(gpu: dm.Device) -> None:
    producer, consumer = dm.Stream(gpu), dm.Stream(gpu)
    with producer:
        x = dm.ones(8, device=gpu) * 3
    assert x.__dlpack_device__() == (2, 0)
    capsule = x.__dlpack__(stream=consumer.native)
    with consumer:  # a second wrap of the memory, which only the handshake orders
        assert dm.from_pointer(x.data_ptr(), 8, "float32", gpu, owner=capsule).sum().item() == 24
        assert dm.from_dlpack(Legacy(x)).data_ptr() == x.data_ptr()


@pytest.mark.usefixtures("cuda")
def test_the_cuda_array_interface(second_gpu: dm.Device) -> None:
    x = dm.arange(6, dtype="int16", device=second_gpu).reshape(2, 3).T

    class Foreign:
        __cuda_array_interface__ = x.__cuda_array_interface__

    expected = {"shape": (3, 2), "strides": (2, 6), "typestr": "<i2", "data": (x.data_ptr(), False), "stream": 1}
    assert Foreign.__cuda_array_interface__ == {"version": 3, **expected}
    y = dm.asarray(Foreign())
    assert (y.device, y.data_ptr(), y.tolist()) == (second_gpu, x.data_ptr(), [[0, 3], [1, 4], [2, 5]])
    assert not hasattr(dm.ones(1), "__cuda_array_interface__")


@pytest.mark.usefixtures("cuda")
def test_the_stream_that_the_cuda_array_interface_names_outlives_the_tensor(gpu: dm.Device) -> None:
    for wraps in (False, True):
        stream = dm.Stream(gpu)
        with dm.Stream.wrap(stream.native, gpu) if wraps else stream:
            x = dm.ones(4, device=gpu) * 3
            interface = x.__cuda_array_interface__
        del stream
        x += 0  # the tensor's last use no longer holds the stream
        gpu.empty_cache()
        consumer = dm.Stream.wrap(interface["stream"], gpu)
        with consumer:
            assert dm.from_pointer(interface["data"][0], 4, "float32", gpu).sum().item() == 12
        del consumer


class ArrayInterface:
    def __init__(self, tensor: dm.Tensor) -> None:
        self.tensor = tensor
        self.__cuda_array_interface__ = tensor.__cuda_array_interface__


def through_pytorch(x: dm.Tensor) -> Any:
    return pytest.importorskip("torch").from_dlpack(x)


ROUND_TRIPS: dict[str, Callable[[dm.Tensor], dm.Tensor]] = {
    "buffer": lambda x: dm.asarray(x.numpy()),
    "memoryview": lambda x: dm.asarray(memoryview(x)),
    "buffer, DLPack": lambda x: dm.from_dlpack(x.numpy()),
    "DLPack, buffer": lambda x: dm.asarray(np.from_dlpack(x)),
    "capsule": lambda x: dm.from_dlpack(x.__dlpack__()),
    "PyTorch": lambda x: dm.asarray(through_pytorch(x)),
    "PyTorch's capsule": lambda x: dm.from_dlpack(through_pytorch(x).__dlpack__()),
    "pointer": lambda x: dm.from_pointer(x.data_ptr(), x.shape, x.dtype, x.device, owner=x),
    "shrinking": lambda x: dm.asarray(x.numpy()[1:-1]),
    "prefix": lambda x: dm.asarray(x.numpy()[:-1]),
    "empty": lambda x: dm.asarray(x.numpy()[:0]),
}


@pytest.mark.parametrize("way", ROUND_TRIPS)
def test_round_trips_do_not_pile_up_owners(way: str) -> None:
    array = np.ones(1000)
    root = weakref.ref(array)
    x = ROUND_TRIPS[way](dm.asarray(array))
    del array
    before = sys.getrefcount(dm.Tensor)  # each tensor holds its type
    for _ in range(300):
        x = ROUND_TRIPS[way](x)
    assert sys.getrefcount(dm.Tensor) - before <= 12
    assert x.all() and (root() is not None or way == "empty")
    del x
    assert root() is None


@pytest.mark.usefixtures("cuda")
def test_round_trips_through_the_cuda_array_interface_do_not_pile_up(gpu: dm.Device) -> None:
    x = dm.zeros(2, device=gpu)
    before = sys.getrefcount(dm.Tensor)
    for _ in range(100):
        x = dm.asarray(ArrayInterface(x))
        x += 1
    assert x.tolist() == [100, 100] and sys.getrefcount(dm.Tensor) - before <= 12
