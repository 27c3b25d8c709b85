"""Tensor files: .npy, .npz and .safetensors. Reading goes by a file's content, not by its name."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping

from devmat import _convert, _core
from devmat._core import DType, Tensor
from devmat.errors import InvalidArgumentError, StateError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal

    from devmat.typing import DeviceLike, Operand, Path

_FORMATS = (None, "npy", "npz", "safetensors")  # by the C interface's codes


def encoded_path(path: Path) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise InvalidArgumentError(f"the path {path!r} holds a NUL character; remove it")
    return encoded


class TensorInfo:
    """What a file says about one tensor. If it cannot be loaded, `problem` says why, and `dtype` may be None."""

    def __init__(
        self, dtype: DType | None, stored_dtype: str, shape: tuple[int, ...], nbytes: int, problem: str | None
    ) -> None:
        self.dtype = dtype
        self.stored_dtype = stored_dtype
        self.shape = shape
        self.nbytes = nbytes
        self.problem = problem

    def __repr__(self) -> str:
        return f"TensorInfo(dtype={self.dtype or self.stored_dtype}, shape={self.shape})"


class File(Mapping[str, TensorInfo]):
    """An open tensor file, from its path or its bytes: a mapping from names to TensorInfo. Opening reads no data.

    The tensor in a .npy file has the name "".
    """

    def __init__(self, source: Path | bytes | bytearray | memoryview) -> None:
        in_memory = isinstance(source, bytes | bytearray | memoryview)
        file = _core.File.open_memory(source) if in_memory else _core.File.open(encoded_path(source))  # type: ignore[arg-type]
        self._file: _core.File | None = file
        self._tensors = {entry[0]: TensorInfo(*entry[1:]) for entry in file.entries()}
        self.format = str(_FORMATS[file.format()])
        self.metadata = file.metadata()

    def __getitem__(self, name: str) -> TensorInfo:
        return self._tensors[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._tensors)

    def __len__(self) -> int:
        return len(self._tensors)

    def __enter__(self) -> File:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the file. Tensors that were loaded do not depend on it."""
        self._file = None

    def load(self, name: str | None = None, device: DeviceLike | None = None) -> Tensor:
        """The tensor with that name, or the only one, read straight onto the device."""
        return self._open().load(name, device)

    def load_all(self, device: DeviceLike | None = None) -> dict[str, Tensor]:
        """Every tensor that can be loaded. A warning names those that cannot."""
        loaded = zip(self._tensors, self._open().load_all(device), strict=True)
        tensors = {name: tensor for name, tensor in loaded if tensor is not None}
        if problems := [f"{name!r}: {info.problem}" for name, info in self.items() if name not in tensors]:
            import warnings

            warnings.warn(f"left out {len(problems)} of {len(self)} tensors: " + "; ".join(problems[:3]), stacklevel=3)
        return tensors

    def _open(self) -> _core.File:
        if self._file is None:
            raise StateError("the file is closed; load its tensors inside the `with` block")
        return self._file


def load(
    source: Path | bytes | bytearray | memoryview, device: DeviceLike | None = None, *, name: str | None = None
) -> Any:
    """The Tensor in a .npy file, or a dict of those in a .npz or .safetensors file, or the one with that name."""
    with File(source) as file:
        return file.load(name, device) if name is not None or file.format == "npy" else file.load_all(device)


def save(
    path: Path,
    data: Operand | Mapping[str, Operand],
    *,
    metadata: Mapping[str, str] | None = None,
    format: Literal["npz", "safetensors"] | None = None,
    compress: bool = False,
) -> None:
    """Save one tensor as .npy, or a dict as .npz if the path ends so, or else as .safetensors.

    The tensors may be on any device. The save is atomic: the path holds its earlier content or the whole new file.
    Only .safetensors has metadata, and only .npz is compressed.
    """
    if format not in (None, "npz", "safetensors"):
        raise InvalidArgumentError(f"format is {format!r}; use 'npz' or 'safetensors'")
    if isinstance(data, Mapping):
        pairs = list((metadata or {}).items())
        for text in [*data, *(text for pair in pairs for text in pair)]:
            if not isinstance(text, str):
                raise TypeError(f"names and metadata must be strings, not {text!r}")
        tensors = [(name, _convert.in_place(value)) for name, value in data.items()]
        _core.save_named(encoded_path(path), tensors, pairs, _FORMATS.index(format), compress)
    elif metadata or format or compress:
        raise InvalidArgumentError("one tensor is saved as plain .npy; for metadata, format or compress, give a dict")
    else:
        _core.save(encoded_path(path), _convert.in_place(data))
