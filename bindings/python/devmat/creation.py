"""Making tensors. Where `device` is None, it is devmat.default_device()."""

from __future__ import annotations

from devmat import _convert, _core, _seeds
from devmat._core import Tensor
from devmat.errors import InvalidArgumentError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from devmat.typing import DeviceLike, DTypeLike, Ints, Operand

_EXACT_IN_A_DOUBLE = 2**53
_SMALL = _EXACT_IN_A_DOUBLE // 4  # beyond this, a rounded quotient can miscount a range
_PLAIN = (int, float)


def _or_float32(dtype: DTypeLike | None) -> DTypeLike:
    return "float32" if dtype is None else dtype


def _new(shape: tuple[Any, ...], dtype: DTypeLike | None, device: DeviceLike | None) -> Tensor:
    """Takes PyTorch's zeros(2, 3), and NumPy's zeros((2, 3)) and zeros((2, 3), dtype)."""
    if len(shape) == 2 and dtype is None and (isinstance(shape[1], type) or not hasattr(shape[1], "__index__")):
        return _core.empty(shape[0], _or_float32(shape[1]), device)
    return _core.empty(shape[0] if len(shape) == 1 else shape, _or_float32(dtype), device)


def asarray(
    data: Any, dtype: DTypeLike | None = None, device: DeviceLike | None = None, *, copy: bool | None = None
) -> Tensor:
    """Like tensor(), but over the same memory where that is possible. copy=False makes any copy an error."""
    source = (
        None if type(data) in (bool, int, float, *_convert.LISTS) else _convert.shared(data, may_copy=copy is not False)
    )
    if source is None:
        if copy is False:
            raise InvalidArgumentError(f"a {type(data).__name__} must be copied, but copy is False")
        result = _convert.from_lists(data, dtype, device)
        return result if device is not None or result.device.is_gpu else result.to(_core.default_device())
    if device is None:
        device = source.device if source is data or source.device.is_gpu else _core.default_device()
    result = source.to(device)
    if dtype is not None:
        result = result.astype(dtype, copy=False)
    if copy is False and result is not source:
        raise InvalidArgumentError(f"{source.dtype} data on {source.device} must be copied, but copy is False")
    return result.clone() if copy and result is source else result


def tensor(data: Any, dtype: DTypeLike | None = None, device: DeviceLike | None = None) -> Tensor:
    """A new tensor that holds a copy of a number, nested lists, or an array of any library.

    Python's floats give float32 and its integers int64; arrays and NumPy's scalars keep their dtype. Without
    `device`, a tensor or a GPU array stays where it is, and other data goes to the default device.
    """
    return asarray(data, dtype, device, copy=True)


def from_dlpack(source: Any, /, *, device: DeviceLike | None = None, copy: bool | None = None) -> Tensor:
    """A tensor over the memory of an object with __dlpack__, or of a DLPack capsule."""
    _convert.refuse_masked(source)
    return asarray(source if isinstance(source, Tensor) else _core.from_dlpack(source), None, device, copy=copy)


def empty(*shape: Ints, dtype: DTypeLike | None = None, device: DeviceLike | None = None) -> Tensor:
    """A tensor whose elements are undefined; float32 unless `dtype` is given."""
    return _new(shape, dtype, device)


def zeros(*shape: Ints, dtype: DTypeLike | None = None, device: DeviceLike | None = None) -> Tensor:
    """A tensor of zeros; float32 unless `dtype` is given."""
    return _new(shape, dtype, device).assign(0)


def ones(*shape: Ints, dtype: DTypeLike | None = None, device: DeviceLike | None = None) -> Tensor:
    """A tensor of ones; float32 unless `dtype` is given."""
    return _new(shape, dtype, device).assign(1)


def full(shape: Ints, fill_value: Operand, dtype: DTypeLike | None = None, device: DeviceLike | None = None) -> Tensor:
    """A tensor with one value throughout. Unless `dtype` is given, it is that of tensor(fill_value)."""
    if dtype is None:
        kind = type(fill_value)
        dtype = "float32" if kind is float else "int64" if kind is int else _convert.in_place(fill_value).dtype
    return _core.empty(shape, dtype, device).assign(fill_value)


def empty_like(x: Tensor, dtype: DTypeLike | None = None, device: DeviceLike | None = None) -> Tensor:
    """A tensor of undefined elements with the shape of `x`, and by default its dtype and device."""
    return _core.empty(x.shape, x.dtype if dtype is None else dtype, x.device if device is None else device)


def zeros_like(x: Tensor, dtype: DTypeLike | None = None, device: DeviceLike | None = None) -> Tensor:
    """A tensor of zeros with the shape of `x`, and by default its dtype and device."""
    return empty_like(x, dtype, device).assign(0)


def ones_like(x: Tensor, dtype: DTypeLike | None = None, device: DeviceLike | None = None) -> Tensor:
    """A tensor of ones with the shape of `x`, and by default its dtype and device."""
    return empty_like(x, dtype, device).assign(1)


def empty_pinned(shape: Ints, dtype: DTypeLike | None = None, peer: DeviceLike | None = None) -> Tensor:
    """A CPU tensor whose copies to and from GPUs are only queued. `peer` provides the memory: by default, try_gpu()."""
    return _core.empty(shape, _or_float32(dtype), _core.try_gpu() if peer is None else peer, pinned=True)


def _needs_integers(start: float, stop: float, step: float) -> bool:
    """Whether doubles could miscount a range."""
    if all(hasattr(number, "__index__") and not isinstance(number, Tensor) for number in (start, stop, step)):
        return max(abs(int(start)), abs(int(stop))) > _SMALL
    return _EXACT_IN_A_DOUBLE < max(abs(float(start)), abs(float(stop))) < float("inf")


def arange(
    start: float,
    stop: float | None = None,
    step: float = 1,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
) -> Tensor:
    """start, start + step, ...: ceil((stop - start) / step) of them, as in NumPy. From 0 if there is one bound.

    Unless `dtype` is given, integers give int64, and floats give float32, or float64 if one is NumPy's float64.
    """
    if stop is None:
        start, stop = 0, start
    if type(start) is type(stop) is type(step) is int and -_SMALL < start < _SMALL and -_SMALL < stop < _SMALL:
        return _core.arange(start, stop, step, "int64" if dtype is None else dtype, device)
    if dtype is None and type(start) in _PLAIN and type(stop) in _PLAIN and type(step) in _PLAIN:
        dtype = "float32" if float in (type(start), type(stop), type(step)) else "int64"
    elif dtype is None:
        kinds = [_convert.in_place(number).dtype for number in (start, stop, step) if type(number) is not int]
        dtype = "float64" if "float64" in kinds else "float32" if any(kind.kind == "f" for kind in kinds) else "int64"
    dtype = _core.dtype(dtype)
    if dtype.kind in "iu" and step and _needs_integers(start, stop, step):
        whole: range = range(start, stop, step)  # type: ignore[call-overload]  # a float this large has lost digits already
        _core.from_numbers([*whole[:1], *whole[-1:]], dtype, "cpu", True)  # refuses ends that do not fit
        counts = _core.arange(0, len(whole), 1, "uint64", device)
        return (counts * (whole.step % 2**64) + whole.start % 2**64).astype(dtype, copy=False)
    return _core.arange(start, stop, step, dtype, device)


def linspace(
    start: float,
    stop: float,
    num: int = 50,
    *,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
    endpoint: bool = True,
) -> Tensor:
    """`num` evenly spaced numbers from start to stop, or short of it without `endpoint`.

    They are computed in float64, and are float32 unless `dtype` is given. An integer dtype rounds them down.
    """
    if dtype is not None and _core.dtype(dtype).kind != "f":
        return linspace(start, stop, num, dtype="float64", device=device, endpoint=endpoint).floor().astype(dtype)
    result = _core.empty((num,), _or_float32(dtype), device)
    steps = num - 1 if endpoint else num
    _core.fill_arange(result, float(start), (float(stop) - float(start)) / max(steps, 1))
    if endpoint and num > 1:
        result[-1] = float(stop)
    return result


def eye(
    rows: int, columns: int | None = None, *, dtype: DTypeLike | None = None, device: DeviceLike | None = None
) -> Tensor:
    """A matrix with ones on the diagonal and zeros elsewhere; float32 unless `dtype` is given."""
    result = _core.empty((rows, rows if columns is None else columns), _or_float32(dtype), device)
    _core.fill_identity(result)
    return result


def rand(
    *shape: Ints,
    low: float = 0.0,
    high: float = 1.0,
    seed: int | None = None,
    offset: int = 0,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
) -> Tensor:
    """Uniform numbers in [low, high), from number `offset` of the seed's sequence: the same bits on every device."""
    result = _new(shape, dtype, device)
    _core.fill_uniform(result, low, high, *_seeds.position(result, seed, offset))
    return result


def randn(
    *shape: Ints,
    mean: float = 0.0,
    std: float = 1.0,
    seed: int | None = None,
    offset: int = 0,
    dtype: DTypeLike | None = None,
    device: DeviceLike | None = None,
) -> Tensor:
    """Normal numbers, from number `offset` of the seed's sequence. Devices agree within rounding."""
    result = _new(shape, dtype, device)
    _core.fill_normal(result, mean, std, *_seeds.position(result, seed, offset))
    return result
