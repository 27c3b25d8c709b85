"""llama.cpp's own products, through the ggml libraries that llama-cpp-python ships."""

import ctypes
import importlib.util
import itertools
import mmap
from collections.abc import Sequence
from ctypes import c_bool, c_char_p, c_int, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


class _Init(ctypes.Structure):
    _fields_ = (("mem_size", c_size_t), ("mem_buffer", c_void_p), ("no_alloc", c_bool))


def _open() -> list[ctypes.CDLL]:
    package = importlib.util.find_spec("llama_cpp")
    if package is None or package.origin is None:
        raise SystemExit("llama-cpp-python is missing; pip install --no-binary llama-cpp-python llama-cpp-python")
    folder = Path(package.origin).parent / "lib"
    return [ctypes.CDLL(str(next(folder.glob(f"libggml-{part}.*"))), ctypes.RTLD_GLOBAL) for part in ("base", "cpu")]


_LIBRARIES = _open()
_SILENCE = ctypes.CFUNCTYPE(None, c_int, c_char_p, c_void_p)(lambda *_: None)


class Pointer(c_void_p):
    """ctypes passes this on as it is, where it would turn a c_void_p into a Python integer."""


def call(name: str, *arguments: Any, result: Any = Pointer) -> Any:
    function = next(getattr(library, "ggml_" + name) for library in _LIBRARIES if hasattr(library, "ggml_" + name))
    function.restype = result
    return function(*arguments)


def _address(array: Array) -> c_void_p:
    return c_void_p(array.ctypes.data)


def _type(name: str) -> int:
    return int(gguf.GGMLQuantizationType[{"float16": "F16", "bfloat16": "BF16"}.get(name, name.upper())])


def _ask_for_huge_pages(address: int, size: int) -> None:
    """ggml does not, and devmat does. Both should read the same kind of memory."""
    if hasattr(mmap, "MADV_HUGEPAGE"):
        ctypes.CDLL(None).madvise(c_void_p(address - address % mmap.PAGESIZE), c_size_t(size), mmap.MADV_HUGEPAGE)


def quantize(values: Array, name: str) -> Array:
    """A float32 matrix as rows of bytes."""
    rows, columns = values.shape
    blocks = np.empty((rows, call("row_size", _type(name), c_int64(columns), result=c_size_t)), np.uint8)
    call("quantize_chunk", _type(name), _address(values), _address(blocks), *map(c_int64, (0, rows, columns)), None)
    return blocks


def _buffer_types() -> list[Pointer]:
    """Those with layouts of their own, and then the plain one."""
    registry = call("backend_cpu_reg")
    address = call("backend_reg_get_proc_address", registry, c_char_p(b"ggml_backend_dev_get_extra_bufts"))
    extras = ctypes.CFUNCTYPE(ctypes.POINTER(Pointer), c_void_p)(address.value)
    types = extras(call("backend_reg_dev_get", registry, c_size_t(0)))
    return [*itertools.takewhile(bool, (types[index] for index in itertools.count())), call("backend_cpu_buffer_type")]


class Products:
    """One graph of x @ w.T for each pair. As in llama.cpp, a weight is repacked if ggml has a faster layout for it."""

    def __init__(self, pairs: Sequence[tuple[Array, Array]], name: str, threads: int) -> None:
        call("log_set", _SILENCE, None)
        self._backend = call("backend_cpu_init")
        call("backend_cpu_set_n_threads", self._backend, threads)
        self._contexts: list[Pointer] = []
        self._buffers: list[Pointer] = []
        context = self._context(1 << 24)
        self._graph = call("new_graph_custom", context, c_size_t(4 * len(pairs) + 16), c_bool(False))
        inputs: dict[int, tuple[Pointer, Array]] = {}
        for x, blocks in pairs:
            if id(x) not in inputs:
                inputs[id(x)] = call("new_tensor_2d", context, 0, *map(c_int64, x.shape[::-1])), x
            weight = self._weight(blocks, name, x.shape[1])
            self._last = call("mul_mat", context, weight, inputs[id(x)][0])
            call("build_forward_expand", self._graph, self._last)
        self._buffers.append(call("backend_alloc_ctx_tensors", context, self._backend))
        for tensor, x in inputs.values():
            call("backend_tensor_set", tensor, _address(x), c_size_t(0), c_size_t(x.nbytes))
        self._last_shape = len(pairs[-1][0]), len(pairs[-1][1])

    def _context(self, size: int) -> Pointer:
        self._contexts.append(call("init", _Init(size, None, True)))
        return self._contexts[-1]

    def _weight(self, blocks: Array, name: str, inputs: int) -> Pointer:
        device = call("backend_get_device", self._backend)
        for buffer_type in _buffer_types():
            context = self._context(1 << 12)
            weight: Pointer = call("new_tensor_2d", context, _type(name), c_int64(inputs), c_int64(len(blocks)))
            self._buffers.append(call("backend_alloc_ctx_tensors_from_buft", context, buffer_type))
            trial = call("mul_mat", context, weight, call("new_tensor_2d", context, 0, c_int64(inputs), c_int64(512)))
            if call("backend_dev_supports_op", device, trial, result=c_bool):
                break
        _ask_for_huge_pages(call("get_data", weight).value, blocks.nbytes)
        call("backend_tensor_set", weight, _address(blocks), c_size_t(0), c_size_t(blocks.nbytes))
        return weight

    def run(self) -> None:
        call("backend_graph_compute", self._backend, self._graph)

    def last_result(self) -> Array:
        result = np.empty(self._last_shape, np.float32)
        call("backend_tensor_get", self._last, _address(result), c_size_t(0), c_size_t(result.nbytes))
        return result

    def close(self) -> None:
        for buffer in self._buffers:
            call("backend_buffer_free", buffer)
        for context in self._contexts:
            call("free", context)
        call("backend_free", self._backend)
