"""Tensors as NumPy sees them. Only this module imports NumPy."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from devmat import _core
from devmat._core import Tensor
from devmat.errors import DTypeError

# NumPy sends `np.float32(2) * tensor` here, as a call of one of these.
_OPERATORS = frozenset(
    [
        "add",
        "subtract",
        "multiply",
        "divide",
        "floor_divide",
        "remainder",
        "power",
        "equal",
        "not_equal",
        "less",
        "less_equal",
        "greater",
        "greater_equal",
    ]
)


def to_numpy(tensor: Tensor) -> NDArray[Any]:
    if tensor.dtype == "bfloat16":
        raise DTypeError("NumPy has no bfloat16; convert the tensor with .astype(devmat.float32) first")
    return np.asarray(memoryview(tensor.to("cpu")))


def as_array(tensor: Tensor, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
    if tensor.device.is_gpu:
        raise TypeError(f"the tensor is on {tensor.device}, which NumPy cannot read; copy it to the host with .numpy()")
    array = to_numpy(tensor)
    return np.array(array, dtype) if copy else np.asarray(array, dtype)


def apply_ufunc(ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
    """NumPy's functions give NumPy's arrays, except that its scalars act as plain numbers in arithmetic."""
    if method == "__call__" and not options and ufunc.__name__ in _OPERATORS:
        left, right = inputs
        if isinstance(left, np.generic | np.ndarray) and left.ndim == 0:
            return getattr(_core, ufunc.__name__)(left[()], right)

    def plain(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(plain, value))
        return as_array(value) if isinstance(value, Tensor) else value

    return getattr(ufunc, method)(*plain(inputs), **{name: plain(value) for name, value in options.items()})
