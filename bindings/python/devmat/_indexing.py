"""Indexing with arrays and masks, by NumPy's rules. The extension does integers, slices, None and Ellipsis itself."""

import math
from typing import Any

from devmat import _convert, _core
from devmat._core import Tensor
from devmat.errors import DeviceMismatchError, DTypeError, OutOfRangeError, ShapeError

_ALL = slice(None)
_SMALL_TABLE = 1024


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
        return _core.true_offsets(index, strides)  # their number is a size, so the host has to read the mask
    (size,), (stride,) = shape, strides
    # Either gather checks the range, on the device. A table is quicker, if it is not much larger than the index.
    if size <= index.size + _SMALL_TABLE:
        return _core.gather_rows(_core.arange(0, size, 1, "int64", index.device) * stride, index)
    zeros = _core.gather_rows(_core.empty((), "int64", index.device).assign(0).broadcast_to(size), index)
    signed = index.astype("int64", copy=False) + zeros
    return _core.where(signed < 0, signed + size, signed) * stride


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

    def result_axes(self, index_ndim: int) -> list[int]:
        """The result's axes, as axes of the gathered rows."""
        others = list(range(index_ndim, index_ndim + len(self.row_shape)))
        return [*others[: self.place], *range(index_ndim), *others[self.place :]]


def take(tensor: Tensor, key: Any) -> Tensor:
    if isinstance(key, Tensor) and key.dtype.kind in "iu":
        return _core.gather_rows(tensor, key)
    selection = _Selection(tensor, key)
    positions, _ = selection.groups[0]
    if len(selection.groups) == 1 and positions.dtype.kind != "b":
        rows = selection.rows
    else:
        rows, positions = selection.flattened()
    return _core.gather_rows(rows, positions).transpose(selection.result_axes(positions.ndim))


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


def put(tensor: Tensor, key: Any, value: Any) -> None:
    selection = _Selection(tensor, key)
    rows = selection.rows
    (mask, shape), *others = selection.groups
    one_value = not isinstance(value, _convert.LISTS) and getattr(value, "ndim", 0) == 0
    if one_value and not others and mask.dtype.kind == "b" and mask.shape == shape:
        mask = mask.reshape(shape + (1,) * len(selection.row_shape))
        _core.where(mask, _core.empty((), rows.dtype, rows.device).assign(value), rows, out=rows)
        return

    # No kernel scatters, so the rows are written one by one, after every check and from a copy of the value.
    flat, positions = selection.flattened()
    gathered = _core.empty(positions.shape + selection.row_shape, rows.dtype, rows.device)
    gathered.transpose(selection.result_axes(positions.ndim)).assign(value)
    values = gathered.reshape(positions.size, *selection.row_shape)
    if values.size and not flat.device.is_gpu and flat[0].is_contiguous:
        _core.put_rows(flat, positions, values)
        return
    for position, row in zip(positions.flatten().tolist(), values, strict=True):
        flat[position] = row
