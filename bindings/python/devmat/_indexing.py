"""Indexing with arrays and masks, by NumPy's rules. The extension does integers, slices, None and Ellipsis itself."""

import math
from typing import Any

from devmat import _composed, _convert, _core
from devmat._core import Tensor
from devmat.errors import DeviceMismatchError, DTypeError, InvalidArgumentError, OutOfRangeError, ShapeError

_ALL = slice(None)
_SMALL_TABLE = 1024
_NOWHERE = 2**58  # an offset that stays out of range when others are added


def _key_part(part: Any, tensor: Tensor) -> Any:
    """Lists and NumPy's arrays are arguments, like numbers, and go to the tensor's device. Tensors do not move."""
    if part is None or part is Ellipsis or type(part) in (int, slice):
        return part
    try:
        index = part if isinstance(part, Tensor) else _convert.from_lists(part, None, tensor.device)
    except DTypeError:
        index = None
    if index is not None and index.size == 0 and isinstance(part, _convert.LISTS):
        return index.astype("int64")
    if index is None or index.dtype.kind == "f":
        what = f"a {part.dtype} array" if getattr(part, "ndim", 0) else repr(part)
        raise OutOfRangeError(f"{what} is not an index; use integers, slices, None, ..., or integer or bool arrays")
    return index


def _axes_taken(part: Any) -> int:
    if isinstance(part, Tensor) and part.dtype.kind == "b":
        return part.ndim
    return 0 if part is None or part is Ellipsis else 1


def _offsets(index: Tensor, shape: tuple[int, ...], strides: list[int]) -> Tensor:
    """For each element that an array chooses along its axes, the sum of its coordinates times the strides."""
    if index.dtype.kind == "b":
        if index.shape != shape:
            raise OutOfRangeError(f"a mask of shape {index.shape} does not match the axes that it indexes, {shape}")
        if all(outer == size * inner for outer, size, inner in zip(strides, shape[1:], strides[1:], strict=False)):
            places = _core.flatnonzero(index)
            return places if strides[-1] == 1 else places * strides[-1]
        first, *others = (axis * stride for axis, stride in zip(_composed.nonzero(index), strides, strict=True))
        return sum(others, first)
    (size,), (stride,) = shape, strides
    offsets = _core.empty(index.shape, "int64", index.device)
    if index.device.is_gpu:  # which skips an index that is out of range
        offsets.assign(_NOWHERE)
    # Either gather checks the range, on the device. A table is quicker, if it is not much larger than the index.
    if size <= index.size + _SMALL_TABLE:
        return _core.gather_rows(_core.arange(0, size, 1, "int64", index.device) * stride, index, out=offsets)
    _core.gather_rows(_core.empty((), "int64", index.device).assign(0).broadcast_to(size), index, out=offsets)
    signed = index.astype("int64", copy=False)
    return _core.where(offsets == 0, _core.where(signed < 0, signed + size, signed) * stride, offsets)


class _Selection:
    """A key, as `rows`: a view whose first axes are those that arrays index, and one index for each group of them."""

    def __init__(self, tensor: Tensor, key: Any) -> None:
        parts = [_key_part(part, tensor) for part in (key if isinstance(key, tuple) else (key,))]
        widths = [_axes_taken(part) for part in parts]
        basic: list[Any] = []
        arrays: list[tuple[Tensor, range]] = []
        axis = 0
        for part, width in zip(parts, widths, strict=True):
            if isinstance(part, Tensor):
                basic += [_ALL] * width or [None]  # a mask of 0 dimensions indexes a new axis
                arrays.append((part if width else part[None], range(axis, axis + (width or 1))))
                axis += width or 1
            else:
                basic.append(part)
                axis += tensor.ndim - sum(widths) if part is Ellipsis else int(not isinstance(part, int))
        view = tensor[tuple(basic)]

        indexed = [axis for _, axes in arrays for axis in axes]
        self.rows = view.transpose(indexed + [axis for axis in range(view.ndim) if axis not in indexed])
        self.indexed_shape = self.rows.shape[: len(indexed)]
        self.row_shape = self.rows.shape[len(indexed) :]
        # Where the index's axes go in the result: in place of adjacent arrays and integers, or else first.
        places = [place for place, part in enumerate(parts) if isinstance(part, Tensor | int)]
        self.place = indexed[0] if places[-1] - places[0] == len(places) - 1 else 0
        self.groups = [(index, tuple(view.shape[axis] for axis in axes)) for index, axes in arrays]

    def flattened(self) -> tuple[Tensor, Tensor]:
        """A view that has a row at every place where one could start, whatever the strides, and the chosen ones."""
        count = len(self.indexed_shape)
        strides = [stride if size > 1 else 0 for size, stride in zip(self.rows.shape, self.rows.strides, strict=True)]
        unit = math.gcd(*strides[:count]) or 1
        steps = [stride // unit for stride in strides[:count]]
        reaches = [(size - 1) * step for size, step in zip(self.indexed_shape, steps, strict=True)]
        lowest = sum(reach for reach in reaches if reach < 0)
        shape = (sum(map(abs, reaches)) + 1 if all(self.indexed_shape) else 0, *self.row_shape)
        if self.rows.size:
            flat = _core.strided_view(self.rows, lowest * unit, shape, (unit, *strides[count:]))
        else:
            flat = _core.empty(shape, self.rows.dtype, self.rows.device)
        total: Tensor | None = None
        for index, sizes in self.groups:
            if index.device != flat.device:
                raise DeviceMismatchError(
                    f"indexing: the tensor is on {flat.device} but an index is on {index.device}; move it with .to()"
                )
            offsets, steps = _offsets(index, sizes, steps[: len(sizes)]), steps[len(sizes) :]
            try:
                total = offsets if total is None else total + offsets
            except ShapeError as error:
                raise OutOfRangeError(f"the index arrays do not match: {str(error).partition(': ')[2]}") from None
        assert total is not None
        return flat, total - lowest if lowest else total

    def lone_mask(self) -> Tensor | None:
        (index, shape), *others = self.groups
        return index if not others and index.dtype.kind == "b" and index.shape == shape else None

    def indexed(self) -> tuple[Tensor, Tensor]:
        """A view, and the indices of the chosen rows in it."""
        (index, _), *others = self.groups
        return self.flattened() if others or index.dtype.kind == "b" else (self.rows, index)

    def result_axes(self, index_ndim: int) -> list[int]:
        """The result's axes, as axes of the gathered rows."""
        others = list(range(index_ndim, index_ndim + len(self.row_shape)))
        return [*others[: self.place], *range(index_ndim), *others[self.place :]]


def _lowest(tensor: Tensor) -> int:
    """The offset of the element that comes first in memory."""
    return sum((size - 1) * stride for size, stride in zip(tensor.shape, tensor.strides, strict=True) if stride < 0)


def _as_elements(whole: Tensor, rows: Tensor, positions: Tensor) -> tuple[Tensor, Tensor]:
    """The same choice from a vector over the memory that both views span. Rows that interleave are read-only."""
    span = 1 + sum((size - 1) * abs(stride) for size, stride in zip(whole.shape, whole.strides, strict=True))
    offsets = positions * rows.strides[0] - _lowest(rows)
    for size, stride in zip(rows.shape[1:], rows.strides[1:], strict=True):
        offsets = offsets[..., None] + _core.arange(0, size, 1, "int64", rows.device) * stride
    return _core.strided_view(whole, _lowest(whole), span, 1), offsets


def _interleaves(tensor: Tensor) -> bool:
    reach = 0
    for stride, size in sorted(zip(map(abs, tensor.strides), tensor.shape, strict=True)):
        if size > 1 and stride <= reach:
            return tensor.size > 0
        reach += (size - 1) * stride
    return False


def take(tensor: Tensor, key: Any) -> Tensor:
    if isinstance(key, Tensor):
        if key.dtype.kind in "iu":
            return _core.gather_rows(tensor, key)
        if key.dtype.kind == "b" and key.shape == tensor.shape[: key.ndim]:
            return _core.select_by_mask(tensor, key)
    selection = _Selection(tensor, key)
    if (mask := selection.lone_mask()) is not None:
        return _core.select_by_mask(selection.rows, mask).transpose(selection.result_axes(1))
    rows, positions = selection.indexed()
    return _core.gather_rows(rows, positions).transpose(selection.result_axes(positions.ndim))


def _values(value: Any, like: Tensor) -> Tensor:
    """What an assignment would write, on the tensor's device."""
    is_number = isinstance(value, int | float) or getattr(value, "ndim", None) == 0
    source = None if is_number else _convert.operand(value, like)
    if source is None:
        return _core.empty((), like.dtype, like.device).assign(value)
    return source.to(like.device)


def _check_on_the_host(shape: tuple[int, ...], key: Any) -> None:
    """Refuses a bad index in lists or NumPy's arrays at once. A GPU would write the other rows, and report it later."""
    if any(isinstance(part, Tensor) for part in (key if isinstance(key, tuple) else (key,))):
        return
    element = _core.empty((), "bool", "cpu")
    for index, sizes in _Selection(element.broadcast_to(shape), key).groups:
        if index.dtype.kind != "b":
            _core.gather_rows(element.broadcast_to(sizes), index)


def put(tensor: Tensor, key: Any, value: Any) -> None:
    values = _values(value, tensor)
    if isinstance(key, Tensor) and key.dtype.kind in "iu" and values.ndim < key.ndim + tensor.ndim:
        return _core.write_rows(tensor, key, values)
    selection = _Selection(tensor, key)
    if values.ndim == 0 and (mask := selection.lone_mask()) is not None:  # nothing is read back
        mask = mask.reshape(mask.shape + (1,) * len(selection.row_shape))
        _core.where(mask, values, selection.rows, out=selection.rows)
        return None
    if _interleaves(selection.rows):
        raise InvalidArgumentError(
            "assignment: the tensor's elements overlap, as a broadcast's do; write to a .clone()"
        )
    if tensor.device.is_gpu:
        _check_on_the_host(tensor.shape, key)
    rows, positions = selection.indexed()
    order = selection.result_axes(positions.ndim)
    while values.ndim > len(order) and values.shape[0] == 1:
        values = values[0]
    if values.ndim:
        shape = positions.shape + selection.row_shape
        values = values.broadcast_to([shape[axis] for axis in order]).transpose(
            [order.index(axis) for axis in range(len(order))]
        )
    if _interleaves(rows):
        rows, positions = _as_elements(selection.rows, rows, positions)
    return _core.write_rows(rows, positions, values)


def row_indices(weight: _core.Packed, key: Any) -> Tensor:
    """The rows that a key chooses of a packed weight, which has no other axis to index."""
    if isinstance(key, slice):
        return _core.arange(*key.indices(len(weight)), "int64", weight.device)
    if isinstance(key, int) and not -len(weight) <= key < len(weight):  # at once, so that a loop over the rows ends
        raise OutOfRangeError(f"index {key} is out of range for {len(weight)} rows")
    if key is not None and key is not Ellipsis and not isinstance(key, tuple):
        index = _convert.from_lists(key, None, weight.device)
        if index.size == 0 or index.dtype.kind in "iu":
            return index if index.size else index.astype("int64")
    raise OutOfRangeError(f"{key!r} does not choose rows of a packed weight; use integers or a slice, or dequantize()")
