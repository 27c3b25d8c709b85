"""Other objects as tensors, and the reverse. The extension calls these functions for its rarer cases."""

from __future__ import annotations

from devmat import _core
from devmat._core import Device, DType, Tensor
from devmat.errors import DeviceMismatchError, DTypeError, InvalidArgumentError, ShapeError, UnsupportedError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from devmat.typing import DeviceLike, DTypeLike

LISTS = (list, tuple, range)
_MAX_DIMS = 8


def refuse_masked(array: Any) -> None:
    """A masked array lends its data alone, in which the masked elements look like any others."""
    mask = getattr(array, "mask", None)
    if getattr(mask, "dtype", None) == "bool" and mask.any():  # type: ignore[union-attr]
        raise InvalidArgumentError(
            "the array has masked elements, and a tensor has no mask; choose their value with .filled(value), or drop "
            "them with .compressed()"
        )


def shared(source: Any, *, may_copy: bool = True) -> Tensor | None:
    """A tensor over an array's own memory, where that is possible; None if `source` is no array."""
    if isinstance(source, Tensor):
        return source
    try:
        memoryview(source).release()
    except (TypeError, BufferError):
        pass
    except ValueError as error:  # NumPy's dates, and dtypes from other packages
        raise DTypeError(
            f"devmat has no dtype for {getattr(source, 'dtype', error)}; convert the array first"
        ) from None
    else:
        refuse_masked(source)
        return _core.from_buffer(source, may_copy)
    if hasattr(source, "__dlpack__"):
        # PyTorch will not lend a parameter itself.
        return _core.from_dlpack(source.detach() if getattr(source, "requires_grad", False) else source)
    if hasattr(source, "__cuda_array_interface__"):
        return _from_cuda_interface(source)
    if hasattr(source, "__array__"):
        array = source.__array__()
        refuse_masked(array)
        return _core.from_buffer(array, may_copy)
    return None


def from_lists(
    lists: Any,
    dtype: DTypeLike | None,
    device: DeviceLike | None,
    *,
    exact: bool = False,
    wide_floats: bool = False,
    depth: int = 0,
) -> Tensor:
    """A new tensor of a number, or of nested lists of numbers and arrays."""
    result = _core.from_numbers(lists, dtype, device, exact, wide_floats)
    if result is not None:
        return result
    array = _core.from_arrays(lists) if isinstance(lists, LISTS) else shared(lists)
    if array is not None:
        array = array if device is None else array.to(device)
        return array if dtype is None or exact else array.astype(dtype, copy=False)
    if not isinstance(lists, LISTS):
        raise DTypeError(f"cannot make a tensor of {type(lists).__name__}; give numbers, lists of them, or arrays")
    if depth == _MAX_DIMS:
        raise ShapeError(f"a tensor has at most {_MAX_DIMS} dimensions")
    return stack(
        [from_lists(item, dtype, device, exact=exact, wide_floats=wide_floats, depth=depth + 1) for item in lists]
    )


def in_place(data: Any, *, wide_floats: bool = False) -> Tensor:
    """A tensor or array where it is, or lists on the CPU, whatever the default device."""
    if isinstance(data, Tensor):
        return data
    on_host = isinstance(data, (*LISTS, int, float)) or type(data).__module__ == "numpy"
    return from_lists(data, None, "cpu" if on_host else None, wide_floats=wide_floats)


def stack(tensors: Sequence[Tensor], axis: int = 0, *, dim: int | None = None) -> Tensor:
    """Join tensors of one shape along a new axis."""
    if dim is not None and axis:
        raise TypeError("axis and dim are one argument; give only one of them")
    axis = axis if dim is None else dim
    if others := [type(part).__name__ for part in tensors if not isinstance(part, Tensor)]:
        raise TypeError(f"can only stack tensors, not a {others[0]}; devmat.tensor() takes lists of anything")
    shapes = list(dict.fromkeys(tensor.shape for tensor in tensors))
    if len(shapes) > 1:
        raise ShapeError(f"cannot stack shapes {shapes[0]} and {shapes[1]}; all must be the same")
    return _core.concatenate([tensor.unsqueeze(axis) for tensor in tensors], axis)


def operand(value: Any, like: Tensor) -> Tensor | None:
    if isinstance(value, LISTS):
        return from_lists(value, like.dtype, like.device, exact=True)
    return None if isinstance(value, bytes) else shared(value)


def common_tensor(a: Any, b: Any, device: Device) -> Tensor:
    """A tensor of the dtype that two operands share, when neither is one."""
    if not isinstance(a, LISTS) and not isinstance(b, LISTS):
        pair = _core.from_numbers([a, b], None, device, False)
        if pair is not None:
            return pair
    parts = [from_lists(a, None, device), from_lists(b, None, device)]
    return max(parts, key=lambda part: ("buif".index(part.dtype.kind), part.dtype.itemsize))


def pickled(tensor: Tensor) -> tuple[Any, ...]:
    device = tensor.device
    gpu = device.index if not device.is_gpu or device == _core.gpu(device.index) else str(device)
    return unpickle, (_core.to_bytes(tensor), tensor.shape, tensor.dtype.name, gpu)


def unpickle(data: bytes, shape: tuple[int, ...], dtype: str, gpu: int | str) -> Tensor:
    """Pickles name this function. A tensor goes back to its GPU, or to the CPU on a machine that lacks it."""
    if isinstance(gpu, str):
        device = _core.Device(gpu) if gpu in _core.list_devices() else _core.cpu()
    else:
        device = _core.try_gpu(gpu) if gpu >= 0 else _core.cpu()
    tensor = _core.empty(shape, dtype, device)
    _core.fill_bytes(tensor, data)
    return tensor


def pickled_weight(weight: _core.Packed) -> tuple[Any, ...]:
    return unpickle_weight, (weight.tobytes(), weight.shape, weight.format, _core.empty(0, "uint8", weight.device))


def unpickle_weight(data: bytes, shape: tuple[int, ...], format: str, beside: Tensor) -> _core.Packed:
    """Pickles name this function. A weight goes where a tensor from its device does."""
    return _core.Packed.frombytes(data, shape, format, device=beside.device)


def unpickle_dtype(name: str) -> DType:
    return _core.dtype(name)


def cuda_interface(tensor: Tensor, address: int, writable: bool, stream: int) -> dict[str, Any]:
    size = tensor.dtype.itemsize
    return {
        "version": 3,
        "shape": tensor.shape,
        "typestr": f"{'|' if size == 1 else '<'}{tensor.dtype.kind}{size}",
        "data": (address if tensor.size else 0, not writable),
        "strides": None if tensor.is_contiguous else tuple(stride * size for stride in tensor.strides),
        "stream": stream,
    }


def _from_cuda_interface(source: Any) -> Tensor:
    interface = source.__cuda_array_interface__
    order, kind, size = interface["typestr"][0], interface["typestr"][1], int(interface["typestr"][2:])
    strides = interface.get("strides")
    if order == ">" or interface.get("mask") is not None or any(stride % size for stride in strides or ()):
        raise UnsupportedError("the CUDA array is masked, big-endian or unaligned; make a plain copy of it first")
    names = {"f": f"float{8 * size}", "i": f"int{8 * size}", "u": f"uint{8 * size}", "b": "bool"}
    address, read_only = interface["data"]

    def wrap(device: Device) -> Tensor:
        return _core.from_pointer(
            address,
            interface["shape"],
            names.get(kind, interface["typestr"]),
            device,
            strides=strides and [stride // size for stride in strides],
            read_only=read_only,
            owner=source,
        )

    # The interface does not name its GPU, but only the right one accepts the address.
    for index in range(max(_core.num_gpus(), 1)):
        try:
            tensor = wrap(_core.gpu(index))
        except DeviceMismatchError:
            continue
        if interface.get("stream") is not None:
            _core.Stream.wrap(interface["stream"], tensor.device).synchronize()
        return tensor
    raise DeviceMismatchError(f"address {address:#x} is not memory of any visible GPU")
