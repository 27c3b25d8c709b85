"""The built command, and as much of the C interface as these tests compare with NumPy."""

import ctypes
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import byref, c_char_p, c_int32, c_int64, c_size_t, c_void_p
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass
class Command:
    program: Path
    folder: Path
    settings: dict[str, str]

    def run(self, *arguments: str | Path, **settings: str) -> subprocess.CompletedProcess[str]:
        environment = os.environ | self.settings | settings
        return subprocess.run(
            [self.program, *arguments], cwd=self.folder, env=environment, capture_output=True, text=True, timeout=120
        )

    def __call__(self, *arguments: str | Path, **settings: str) -> str:
        """The output of a run that must succeed."""
        result = self.run(*arguments, **settings)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def refuses(self, *arguments: str | Path, status: int = 1) -> str:
        """The message of a run that must fail."""
        result = self.run(*arguments)
        assert (result.returncode, result.stdout) == (status, "")
        return result.stderr


class RefusedError(Exception):
    pass


class SaveOptions(ctypes.Structure):
    _fields_ = (
        ("struct_size", c_size_t),
        ("format", c_int32),
        ("compress", c_int32),
        ("keys", ctypes.POINTER(c_char_p)),
        ("values", ctypes.POINTER(c_char_p)),
        ("count", c_int32),
        ("reserved", c_int32),
    )


def strings(texts: list[str]) -> Any:
    return (c_char_p * len(texts))(*(text.encode() for text in texts))


class Library:
    def __init__(self, build: Path) -> None:
        self.c = ctypes.CDLL(str(build / "lib" / ("libdevmat.dylib" if sys.platform == "darwin" else "libdevmat.so")))
        self.c.devmat_last_error.restype = self.c.devmat_dtype_name.restype = c_char_p
        self.c.devmat_tensor_shape.restype = ctypes.POINTER(c_int64)
        self.dtypes = {self.c.devmat_dtype_name(code).decode(): code for code in range(1, 14)}

    def check(self, status: int) -> None:
        if status != 0:
            raise RefusedError(self.c.devmat_last_error().decode())

    @contextmanager
    def tensors(self, arrays: list[Array]) -> Iterator[list[c_void_p]]:
        handles = [c_void_p() for _ in arrays]
        try:
            for array, handle in zip(arrays, handles, strict=True):
                data = (array.tobytes(), c_size_t(array.nbytes))
                layout = ((c_int64 * array.ndim)(*array.shape), array.ndim, self.dtypes[array.dtype.name])
                self.check(self.c.devmat_tensor_from_host(*data, *layout, self.c.devmat_cpu(), None, byref(handle)))
            yield handles
        finally:
            for handle in handles:
                self.c.devmat_tensor_release(handle)

    def format(self, array: Array) -> str:
        text = c_char_p()
        with self.tensors([array]) as (tensor,):
            self.check(self.c.devmat_tensor_to_string(tensor, None, byref(text)))
        result = (text.value or b"").decode()
        self.c.devmat_string_release(text)
        return result

    def load(self, path: Path, name: str = "") -> Array:
        """bfloat16, which NumPy lacks, comes back as its bits."""
        tensor = c_void_p()
        self.check(self.c.devmat_load(bytes(path), name.encode(), self.c.devmat_cpu(), None, byref(tensor)))
        dtype = self.c.devmat_dtype_name(self.c.devmat_tensor_dtype(tensor)).decode().replace("bfloat16", "uint16")
        array = np.empty(self.c.devmat_tensor_shape(tensor)[: self.c.devmat_tensor_ndim(tensor)], dtype)
        self.check(self.c.devmat_tensor_to_host(tensor, c_void_p(array.ctypes.data), c_size_t(array.nbytes), None))
        self.c.devmat_tensor_release(tensor)
        return array

    def save(self, path: Path, array: Array) -> None:
        with self.tensors([array]) as (tensor,):
            self.check(self.c.devmat_save(bytes(path), tensor, None))

    def save_named(self, path: Path, arrays: dict[str, Array], compress: bool = False, **metadata: str) -> None:
        items = (strings(list(metadata)), strings(list(metadata.values())), len(metadata))
        options = SaveOptions(ctypes.sizeof(SaveOptions), 0, compress, *items)
        with self.tensors(list(arrays.values())) as handles:
            named = (strings(list(arrays)), (c_void_p * len(handles))(*handles), len(handles))
            self.check(self.c.devmat_save_named(bytes(path), *named, byref(options), None))
