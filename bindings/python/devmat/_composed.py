"""Functions that are a few calls of others."""

from __future__ import annotations

from devmat import _convert, _core
from devmat._core import Tensor
from devmat.errors import ShapeError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from devmat.typing import Operand


def nonzero(x: Tensor, /) -> tuple[Tensor, ...]:
    """For each axis, the indices of the elements that are not 0. Their number is read back."""
    if x.ndim == 0:
        raise ShapeError("nonzero: x has 0 dimensions, so its element has no index; use x.reshape(1)")
    rest = _core.flatnonzero(x)
    indices = []
    for size in x.shape[:0:-1]:
        outer = rest // size
        indices.append(rest - outer * size)
        rest = outer
    return (rest, *indices[::-1])


def _as_float(value: Operand, other: Operand) -> Tensor:
    """Numbers and lists are rounded as the other operand's elements were."""
    if isinstance(other, Tensor) and isinstance(value, (int, float, *_convert.LISTS)):
        value = _convert.from_lists(value, other.dtype if other.dtype.kind == "f" else "float64", other.device)
    tensor = _convert.in_place(value, wide_floats=True)
    if tensor.dtype.kind != "f":
        return tensor.astype("float64")
    return tensor.astype("float32") if tensor.dtype.itemsize == 2 else tensor


def isclose(a: Operand, b: Operand, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> Tensor:
    """Where abs(a - b) <= atol + rtol * abs(b). An infinity is close only to itself. The dtypes may differ."""
    x, y = _as_float(a, b), _as_float(b, a)
    if x.dtype != y.dtype:
        x, y = x.astype("float64", copy=False), y.astype("float64", copy=False)
    distance = x - y
    bound = abs(y)
    bound *= rtol
    bound += atol
    close = distance.abs(out=distance) <= bound
    close &= y.isfinite()
    close |= x == y
    if equal_nan:
        close |= x.isnan() & y.isnan()
    return close


def allclose(a: Operand, b: Operand, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> bool:
    """Whether isclose() holds throughout. It reads the answer back."""
    close = isclose(a, b, rtol, atol, equal_nan)
    return int(close.sum()) == close.size
