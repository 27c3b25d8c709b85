"""Tensor files: .npy, .npz, .safetensors (whole or sharded) and GGUF. Reading goes by content, not by name."""

from __future__ import annotations

import io
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress

from devmat import _convert, _core
from devmat._core import DType, Packed
from devmat.errors import FormatError, InvalidArgumentError, StateError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO, Any, Literal

    from devmat.typing import DeviceLike, Operand, Path

_FORMATS = (None, "npy", "npz", "safetensors", "gguf")  # by the C interface's codes


def encoded_path(path: Path) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise InvalidArgumentError(f"the path {path!r} holds a NUL character; remove it")
    return encoded


def _require_binary(call: str, file: object) -> None:
    if isinstance(file, io.TextIOBase):
        raise TypeError(f"{call}: the file is open as text; open it with 'b' in its mode")


class TensorInfo:
    """What a file says about one tensor. If it cannot be loaded, `problem` says why, and `dtype` may be None.

    A quantised one has a `weight_format`, such as "q4_k", in place of a dtype, and loads as a Packed.
    """

    def __init__(
        self,
        dtype: DType | None,
        stored_dtype: str,
        shape: tuple[int, ...],
        nbytes: int,
        problem: str | None,
        weight_format: str | None = None,
    ) -> None:
        self.dtype = dtype
        self.stored_dtype = stored_dtype
        self.shape = shape
        self.nbytes = nbytes
        self.problem = problem
        self.weight_format = weight_format

    def __repr__(self) -> str:
        return f"TensorInfo(dtype={self.dtype or self.stored_dtype}, shape={self.shape})"


class File(Mapping[str, TensorInfo]):
    """An open tensor file: a mapping from names to TensorInfo. Opening a path or bytes reads no data.

    The tensor in a .npy file has the name "". The `metadata` of a GGUF file holds numbers and lists as well as text.
    A file object is read to its end at once.
    """

    def __init__(self, source: Path | IO[bytes] | bytes | bytearray | memoryview) -> None:
        if hasattr(source, "read"):
            _require_binary("load", source)
            source = source.read()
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

    def load(self, name: str | None = None, device: DeviceLike | None = None) -> Any:
        """The Tensor with that name, or the only one, read straight onto the device; a Packed if it is quantised."""
        info = next(iter(self.values()), None) if name is None else self.get(name)
        return self.load_packed(name, device) if info and info.weight_format else self._open().load(name, device)

    def load_packed(self, name: str | None = None, device: DeviceLike | None = None) -> Packed:
        """The same as a weight for linear(), whether it is quantised or a matrix of floats."""
        return self._open().load_packed(name, device)

    def load_all(self, device: DeviceLike | None = None, *, skip_unreadable: bool = False) -> dict[str, Any]:
        """Every tensor. Any that is damaged or beyond devmat is an error, unless you ask to skip it."""
        if not skip_unreadable:
            if any(info.weight_format for info in self.values()) and not any(info.problem for info in self.values()):
                return {name: self.load(name, device) for name in self}
            return dict(zip(self._tensors, self._open().load_all(device), strict=True))
        tensors = {}
        for name, info in self.items():
            if info.problem is None:
                with suppress(FormatError):  # damaged data shows only when it is read
                    tensors[name] = self.load(name, device)
        return tensors

    def _open(self) -> _core.File:
        if self._file is None:
            raise StateError("the file is closed; load its tensors inside the `with` block")
        return self._file


def load(
    source: Path | IO[bytes] | bytes | bytearray | memoryview,
    device: DeviceLike | None = None,
    *,
    name: str | None = None,
    skip_unreadable: bool = False,
) -> Any:
    """The Tensor in a .npy file, or a dict of those in another kind of file, or the one with that name.

    A sharded model opens by its index. A GGUF file's quantised weights come as Packed.

    A tensor that is damaged or beyond devmat is an error. With `skip_unreadable`, it is left out of the dict instead.
    """
    if not isinstance(source, str | os.PathLike | bytes | bytearray | memoryview) and not hasattr(source, "read"):
        raise TypeError(f"load: the source is a {type(source).__name__}; give a path, a file object or bytes")
    with File(source) as file:
        if name is not None or file.format == "npy":
            return file.load(name, device)
        return file.load_all(device, skip_unreadable=skip_unreadable)


def _save_to_object(file: IO[bytes], data: Operand | Mapping[str, Operand], options: dict[str, Any]) -> None:
    """Through a temporary file, so that a refused save writes nothing, and a large one needs no copy in memory."""
    import tempfile

    _require_binary("save", file)
    name = getattr(file, "name", None)
    ending = os.path.splitext(name)[1] if isinstance(name, str) else ""
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, f"tensors{ending}")
        save(path, data, **options)
        with open(path, "rb") as saved:
            while block := saved.read(1 << 20):
                while block and (written := file.write(block)) is not None:  # a raw file may take only a part
                    block = block[written:]


def save(
    path: Path | IO[bytes],
    data: Operand | Mapping[str, Operand],
    *,
    metadata: Mapping[str, str] | None = None,
    format: Literal["npz", "safetensors"] | None = None,
    compress: bool = False,
) -> None:
    """Save one tensor as .npy, or a dict as .npz if the path ends so, or else as .safetensors.

    The tensors may be on any device. The save is atomic: the path holds its earlier content or the whole new file.
    A file object is written from its position, and stays open.
    Only .safetensors has metadata, and only .npz is compressed. Python's floats are saved as float64.
    """
    if not isinstance(path, str | bytes | os.PathLike):
        if hasattr(path, "write"):
            return _save_to_object(path, data, {"metadata": metadata, "format": format, "compress": compress})
        raise TypeError(
            f"save: the first argument is a {type(path).__name__}, not a path or a file; call devmat.save(path, data)"
        )
    if format not in (None, "npz", "safetensors"):
        raise InvalidArgumentError(f"format is {format!r}; use 'npz' or 'safetensors'")
    if isinstance(data, Mapping):
        pairs = list((metadata or {}).items())
        for text in [*data, *(text for pair in pairs for text in pair)]:
            if not isinstance(text, str):
                raise TypeError(f"names and metadata must be strings, not {text!r}")
        tensors = [(name, _convert.in_place(value, wide_floats=True)) for name, value in data.items()]
        _core.save_named(encoded_path(path), tensors, pairs, _FORMATS.index(format), compress)
    elif metadata or format or compress:
        raise InvalidArgumentError("one tensor is saved as plain .npy; for metadata, format or compress, give a dict")
    else:
        _core.save(encoded_path(path), _convert.in_place(data, wide_floats=True))
