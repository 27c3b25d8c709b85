"""Names for the kinds of argument that devmat takes. Importing devmat does not import this module."""

import os
from collections.abc import Sequence
from types import EllipsisType
from typing import Any, Protocol, SupportsFloat, SupportsIndex, TypeAlias

from devmat._core import Device, DType, Tensor


class SupportsArray(Protocol):
    """An array or a scalar of NumPy, PyTorch or a similar library."""

    def __array__(self) -> Any: ...


class SupportsDLPack(Protocol):
    """An array that can lend its memory."""

    def __dlpack_device__(self) -> Any: ...


class NamedDType(Protocol):
    """NumPy's or PyTorch's dtype."""

    @property
    def itemsize(self) -> int: ...


DeviceLike: TypeAlias = Device | str
DTypeLike: TypeAlias = DType | str | type | NamedDType
Ints: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
Operand: TypeAlias = Tensor | SupportsFloat | Sequence[Any] | SupportsArray | SupportsDLPack
Path: TypeAlias = str | os.PathLike[str]
_KeyPart: TypeAlias = SupportsIndex | slice | EllipsisType | Sequence[Any] | SupportsArray | None
Key: TypeAlias = _KeyPart | tuple[_KeyPart, ...]
