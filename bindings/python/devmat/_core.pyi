"""
The compiled half of devmat. Use the names in the package devmat instead.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar, Literal, SupportsIndex

import numpy.typing
from numpy.typing import NDArray

import devmat.typing
from devmat.typing import Key, Operand

__version__: str

class DType:
    """
    An element type, such as devmat.float32. It equals its name, and NumPy's dtype.
    """

    @property
    def name(self) -> str:
        """The name that NumPy uses."""

    @property
    def itemsize(self) -> int:
        """Bytes per element."""

    @property
    def kind(self) -> str:
        """
        'f' for floats, 'i' and 'u' for signed and unsigned integers, 'b' for bool.
        """

    @property
    def __numpy_dtype__(self) -> Any: ...
    def __eq__(self, arg: object | None) -> bool: ...
    def __hash__(self) -> int: ...
    def __str__(self) -> str: ...
    def __repr__(self) -> str: ...
    def __reduce__(self) -> Any: ...

def dtype(dtype: devmat.typing.DTypeLike) -> DType:
    """
    The DType for a name such as 'float32', or for NumPy's or PyTorch's dtype.
    """

class Device:
    """
    The CPU or a GPU, written 'cpu', 'gpu:1', 'cuda:1' or 'vulkan:1'. It is only a name: a GPU need not exist until it is used.

    Inside `with device:`, new tensors are made there.
    """

    def __init__(self, name: devmat.typing.DeviceLike, index: SupportsIndex | None = None) -> None: ...
    @property
    def type(self) -> str:
        """'cpu', 'cuda' or 'vulkan'."""

    @property
    def is_gpu(self) -> bool:
        """False for the CPU."""

    @property
    def index(self) -> int:
        """A GPU's index, as its platform counts; -1 for the CPU."""

    @property
    def name(self) -> str:
        """The model of the processor or card."""

    @property
    def strict(self) -> bool:
        """
        If true, printing a tensor of this device or taking its item is an error. It finds hidden read-backs.
        """

    @strict.setter
    def strict(self, arg: bool, /) -> None: ...
    def get(self, key: str) -> int | str:
        """
        A fact or a counter, such as 'compute_capability', 'live_bytes' or 'host_waits'. The C header devmat/device.h lists the keys.
        """

    def processes(self) -> list[tuple[int, int]]:
        """
        The pid of each process that uses this GPU, and its bytes there (-1 if unknown).
        """

    def set_memory_limit(self, bytes: int) -> None:
        """Bound the live plus cached bytes. 0 removes the limit."""

    def __enter__(self) -> Device: ...
    def __exit__(self, *args: object) -> None: ...
    def __eq__(self, arg: object | None) -> bool: ...
    def __hash__(self) -> int: ...
    def __str__(self) -> str: ...
    def __repr__(self) -> str: ...
    def __reduce__(self) -> Any: ...
    def synchronize(self) -> None:
        """Wait for all the device's streams."""

    def empty_cache(self) -> None:
        """Give cached memory back to the system."""

    def reset_statistics(self) -> None:
        """Set the counters to 0, and peak_bytes to live_bytes."""

    @property
    def total_memory(self) -> int:
        """The device's memory, in bytes."""

    @property
    def free_memory(self) -> int:
        """The bytes that no process holds."""

def cpu() -> Device:
    """The CPU."""

def gpu(index: SupportsIndex = 0) -> Device:
    """The name of a GPU, which need not exist until it is used."""

def num_gpus() -> int:
    """
    How many GPUs there are. Where NVML can count them it does not start CUDA, so a later fork is safe.
    """

def try_gpu(index: SupportsIndex = 0) -> Device:
    """That GPU if it exists and works, or else the CPU."""

def try_all_gpus() -> list[Device]:
    """All GPUs that work, or the CPU alone."""

def list_devices() -> list[Device]:
    """The CPU, then every working device of every platform."""

def best_device(bytes: int = 0) -> Device:
    """
    The GPU with the most free memory, or the CPU if none has that many bytes free.
    """

def gpu_diagnosis() -> str:
    """Which GPUs and libraries were found, or why none was and what to do."""

def default_device() -> Device:
    """
    Where new tensors are made: the device of the innermost `with device:`, or else the process's default.
    """

def set_default_device(device: devmat.typing.DeviceLike) -> None:
    """
    Set the default for the whole process. A device that cannot be used is refused.
    """

def set_num_threads(count: int) -> None:
    """Set how many threads the CPU uses. 0 restores the default."""

def get_num_threads() -> int:
    """How many threads the CPU uses."""

class Event:
    """A point in a stream's work, from Stream.record()."""

    def synchronize(self) -> None:
        """Wait until it has happened."""

    def query(self) -> bool:
        """Whether it has happened."""

    def seconds_until(self, end: Event) -> float:
        """
        The time from this event to a later one of the same device. Waits for both.
        """

class Stream:
    """
    A queue of work on one device. Inside `with stream:`, all calls on that device go to it.

    Work that touches the same memory is ordered between streams by itself. With tf32, float32 products may round their inputs to 10 bits.
    """

    def __init__(self, device: devmat.typing.DeviceLike | None = None, *, tf32: bool = False) -> None: ...
    @staticmethod
    def wrap(native: int, device: devmat.typing.DeviceLike | None = None) -> Stream:
        """
        Another library's CUDA stream, by its address; it must outlive the result. 0 is the default stream.
        """

    @property
    def device(self) -> Device:
        """The device that runs the work."""

    @property
    def native(self) -> int:
        """The address of the CUDA stream; 0 on the CPU."""

    def synchronize(self) -> None:
        """Wait for the work that is queued."""

    def query(self) -> bool:
        """Whether all the work has ended."""

    def record(self) -> Event:
        """An event that happens when the work now queued has ended."""

    def wait(self, event: Event) -> None:
        """Make later work wait for the event, which may be another device's."""

    def __enter__(self) -> Stream: ...
    def __exit__(self, *args: object) -> None: ...

class Graph:
    """
    Calls that are recorded once, inside `with graph:`, and replayed with one call.

    Recording runs nothing. Numbers and seeds are recorded by value, so keep what changes in tensors.
    """

    def __init__(self, device: devmat.typing.DeviceLike | None = None, *, tf32: bool = False) -> None: ...
    def replay(self) -> None:
        """Queue the recorded work, on the same memory."""

    def __enter__(self) -> Graph: ...
    def __exit__(self, *args: object) -> None: ...

def is_recording(tensor: Tensor) -> bool: ...
def synchronize(device: devmat.typing.DeviceLike | None = None) -> None:
    """
    Wait for a device's work, or for that of every GPU that has been given any.
    """

class Tensor:
    """
    A strided array on one device. Make one with devmat.tensor(), devmat.zeros() and the like.

    It works like a NumPy array, but operands must share one device and one dtype. A number takes the tensor's dtype.
    """

    def __repr__(self, /) -> str: ...

    __hash__: ClassVar[None]  # type: ignore[assignment]

    def __lt__(self, other: Operand, /) -> Tensor: ...
    def __le__(self, other: Operand, /) -> Tensor: ...
    def __eq__(self, other: object, /) -> Tensor: ...  # type: ignore[override]
    def __ne__(self, other: object, /) -> Tensor: ...  # type: ignore[override]
    def __gt__(self, other: Operand, /) -> Tensor: ...
    def __ge__(self, other: Operand, /) -> Tensor: ...
    def __iter__(self, /) -> Iterator[Tensor]: ...
    def __buffer__(self, flags: int, /) -> memoryview: ...
    def __release_buffer__(self, buffer: memoryview, /) -> None: ...
    def __add__(self, other: Operand, /) -> Tensor: ...
    def __radd__(self, other: Operand, /) -> Tensor: ...
    def __sub__(self, other: Operand, /) -> Tensor: ...
    def __rsub__(self, other: Operand, /) -> Tensor: ...
    def __mul__(self, other: Operand, /) -> Tensor: ...
    def __rmul__(self, other: Operand, /) -> Tensor: ...
    def __mod__(self, other: Operand, /) -> Tensor: ...
    def __rmod__(self, other: Operand, /) -> Tensor: ...
    def __pow__(self, other: Operand, modulus: None = None, /) -> Tensor: ...
    def __rpow__(self, other: Operand, modulus: None = None, /) -> Tensor: ...
    def __neg__(self, /) -> Tensor: ...
    def __pos__(self, /) -> Tensor: ...
    def __abs__(self, /) -> Tensor: ...
    def __bool__(self, /) -> bool: ...
    def __invert__(self, /) -> Tensor: ...
    def __and__(self, other: Operand, /) -> Tensor: ...
    def __rand__(self, other: Operand, /) -> Tensor: ...
    def __xor__(self, other: Operand, /) -> Tensor: ...
    def __rxor__(self, other: Operand, /) -> Tensor: ...
    def __or__(self, other: Operand, /) -> Tensor: ...
    def __ror__(self, other: Operand, /) -> Tensor: ...
    def __int__(self, /) -> int: ...
    def __float__(self, /) -> float: ...
    def __iadd__(self, other: Operand, /) -> Tensor: ...
    def __isub__(self, other: Operand, /) -> Tensor: ...
    def __imul__(self, other: Operand, /) -> Tensor: ...
    def __imod__(self, other: Operand, /) -> Tensor: ...
    def __ipow__(self, other: Operand, /) -> Tensor: ...  # type: ignore[misc]
    def __iand__(self, other: Operand, /) -> Tensor: ...
    def __ixor__(self, other: Operand, /) -> Tensor: ...
    def __ior__(self, other: Operand, /) -> Tensor: ...
    def __floordiv__(self, other: Operand, /) -> Tensor: ...
    def __rfloordiv__(self, other: Operand, /) -> Tensor: ...
    def __truediv__(self, other: Operand, /) -> Tensor: ...
    def __rtruediv__(self, other: Operand, /) -> Tensor: ...
    def __ifloordiv__(self, other: Operand, /) -> Tensor: ...
    def __itruediv__(self, other: Operand, /) -> Tensor: ...
    def __index__(self, /) -> int: ...
    def __matmul__(self, other: Operand, /) -> Tensor: ...
    def __rmatmul__(self, other: Operand, /) -> Tensor: ...
    def __imatmul__(self, other: Operand, /) -> Tensor: ...
    def __getitem__(self, key: Key, /) -> Tensor: ...
    def __setitem__(self, key: Key, value: Operand, /) -> None: ...
    def __len__(self, /) -> int: ...
    def __contains__(self, value: object, /) -> bool: ...
    @property
    def device(self) -> Device:
        """Where the elements are."""

    @property
    def dtype(self) -> DType:
        """The type of the elements."""

    @property
    def shape(self) -> tuple[int, ...]:
        """The size of each axis."""

    @property
    def strides(self) -> tuple[int, ...]:
        """The step along each axis, in elements (NumPy counts bytes)."""

    @property
    def ndim(self) -> int:
        """The number of axes."""

    @property
    def size(self) -> int:
        """The number of elements."""

    @property
    def nbytes(self) -> int:
        """The size of the elements together, in bytes."""

    @property
    def data(self) -> Tensor:
        """
        The tensor itself, for code that was written for PyTorch's parameters. Assigning to it copies the values in.
        """

    @data.setter
    def data(self, arg: devmat.typing.Operand, /) -> None: ...
    def data_ptr(self) -> int:
        """
        The address of the first element, on the tensor's device. To use the memory, call access() instead.
        """

    def __format__(self, spec: str, /) -> str: ...
    @property
    def is_contiguous(self) -> bool:
        """Whether the elements are in row-major order, without gaps."""

    @property
    def is_read_only(self) -> bool:
        """Whether the memory was lent for reading only."""

    @property
    def is_pinned(self) -> bool:
        """Whether it is in host memory that a GPU copies asynchronously."""

    def to(self, device: devmat.typing.DeviceLike) -> Tensor:
        """This tensor if it is on the device already, or else a copy there."""

    def cpu(self) -> Tensor:
        """to() the CPU."""

    def cuda(self, device: int | devmat.typing.DeviceLike | None = None) -> Tensor:
        """
        to() a CUDA device, given as an index or a name. By default it is the one that the tensor is on, or the first.
        """

    def clone(self, device: devmat.typing.DeviceLike | None = None) -> Tensor:
        """Always a row-major, writable copy: here, or on another device."""

    def contiguous(self) -> Tensor:
        """This tensor if it is row-major already, or else a copy that is."""

    def astype(self, dtype: devmat.typing.DTypeLike, *, copy: bool = True) -> Tensor:
        """
        A copy with another dtype; with copy=False, this tensor if it has that dtype.

        Floats become integers by dropping the fraction, and stop at the integer's limits.
        """

    def assign(self, value: devmat.typing.Operand) -> Tensor:
        """
        Write a number, a list, or a tensor or array from any device, as in `self[...] = value`. Returns self.
        """

    def cast_from(self, source: Tensor) -> Tensor:
        """
        Write a tensor of the same shape and device and any dtype, as astype() would. Returns self.
        """

    def copy(self) -> Tensor:
        """NumPy's name for clone()."""

    def __copy__(self) -> Tensor: ...
    def __deepcopy__(self, arg: Any, /) -> Tensor: ...
    def __reduce__(self) -> Any: ...
    def broadcast_to(self, shape: devmat.typing.Ints) -> Tensor:
        """
        A view that repeats axes of size 1, and adds leading ones. It cannot be written.
        """

    @property
    def T(self) -> Tensor:
        """A view with the axes reversed."""

    @property
    def mT(self) -> Tensor:
        """A view with the last two axes exchanged."""

    def transpose(self, *axes: devmat.typing.Ints) -> Tensor:
        """
        A view. Two separate integers swap those axes; a sequence gives the order of all; nothing reverses them.
        """

    def swapaxes(self, axis1: int, axis2: int) -> Tensor:
        """A view with two axes exchanged."""

    def reshape(self, *shape: devmat.typing.Ints) -> Tensor:
        """
        The same elements in another shape; one size may be -1. A view if the strides allow it, or else a copy.
        """

    def flatten(self) -> Tensor:
        """
        The elements along one axis. A view if the strides allow it, or else a copy.
        """

    def squeeze(self, axis: devmat.typing.Ints | None = None, *, dim: devmat.typing.Ints | None = None) -> Tensor:
        """A view without the given axes of size 1, or without any."""

    def unsqueeze(self, axis: int | None = None, *, dim: int | None = None) -> Tensor:
        """A view with a new axis of size 1."""

    def item(self) -> Any:
        """The only element, as a Python float, int or bool. Waits for it."""

    def tolist(self) -> Any:
        """The elements as nested lists. Waits for them."""

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any: ...
    def __dlpack_device__(self) -> tuple[int, int]: ...
    @property
    def __cuda_array_interface__(self) -> Any: ...
    def access(self, write: bool = False) -> int:
        """
        The address of the first element, for your own code on the current stream. That code is ordered with devmat's work, up to the next call that uses the tensor.
        """

    def numpy(self) -> NDArray[Any]:
        """A NumPy array: over the same memory on the CPU, and a copy from a GPU."""

    def __array__(self, dtype: Any | None = None, copy: bool | None = None) -> NDArray[Any]: ...
    def __array_ufunc__(self, *args: Any, **kwargs: Any) -> Any: ...
    def gather_rows(self, indices: Tensor, *, out: Tensor | None = None) -> Tensor:
        """The rows that `indices` names, as NumPy's t[indices]."""

    def write_rows(self, indices: Tensor, values: Tensor) -> None:
        """
        Writes `values` to the rows of `t` that `indices` names, as NumPy's t[indices] = values.
        """

    def add_rows(self, indices: Tensor, values: Tensor) -> None:
        """
        Adds `values` to the rows of `t` that `indices` names, as NumPy's add.at(t, indices, values).
        """

    def select_by_mask(self, mask: Tensor) -> Tensor:
        """The rows where a bool mask is true, as NumPy's t[mask]."""

    def flatnonzero(self) -> Tensor:
        """The int64 indices, in row-major order, of the elements that are not 0."""

    def softmax(self, axis: int = -1, *, dim: int | None = None, out: Tensor | None = None) -> Tensor:
        """exp(x) / sum(exp(x)) along one axis, for float types."""

    def log_softmax(self, axis: int = -1, *, dim: int | None = None, out: Tensor | None = None) -> Tensor:
        """The logarithm of the softmax."""

    def negative(self, *, out: Tensor | None = None) -> Tensor:
        """For each element x: -x."""

    def abs(self, *, out: Tensor | None = None) -> Tensor:
        """For each element x: the absolute value."""

    def relu(self, *, out: Tensor | None = None) -> Tensor:
        """For each element x: max(x, 0)."""

    def sqrt(self, *, out: Tensor | None = None) -> Tensor:
        """For each element x: the square root."""

    def exp(self, *, out: Tensor | None = None) -> Tensor:
        """For each element x: the exponential."""

    def log(self, *, out: Tensor | None = None) -> Tensor:
        """For each element x: the natural logarithm."""

    def tanh(self, *, out: Tensor | None = None) -> Tensor:
        """For each element x: the hyperbolic tangent."""

    def sigmoid(self, *, out: Tensor | None = None) -> Tensor:
        """For each element x: 1 / (1 + exp(-x))."""

    def silu(self, *, out: Tensor | None = None) -> Tensor:
        """For each element x: x * sigmoid(x)."""

    def sin(self, *, out: Tensor | None = None) -> Tensor:
        """For each element x: the sine."""

    def cos(self, *, out: Tensor | None = None) -> Tensor:
        """For each element x: the cosine."""

    def floor(self, *, out: Tensor | None = None) -> Tensor:
        """For each element x: the nearest whole number that is not above it."""

    def ceil(self, *, out: Tensor | None = None) -> Tensor:
        """For each element x: the nearest whole number that is not below it."""

    def round(self, *, out: Tensor | None = None) -> Tensor:
        """
        For each element x: the nearest whole number; a tie goes to the even one.
        """

    def sign(self, *, out: Tensor | None = None) -> Tensor:
        """For each element x: -1, 0 or 1; NaN stays NaN."""

    def isnan(self, *, out: Tensor | None = None) -> Tensor:
        """For each element x: whether it is NaN, as bool."""

    def isfinite(self, *, out: Tensor | None = None) -> Tensor:
        """For each element x: whether it is neither NaN nor infinite, as bool."""

    def gelu(self, approximate: str = "none", *, out: Tensor | None = None) -> Tensor:
        """
        The GELU of each element of a float tensor: exact, or with approximate='tanh'.
        """

    def clip(
        self,
        min: devmat.typing.Operand | None = None,
        max: devmat.typing.Operand | None = None,
        *,
        out: Tensor | None = None,
    ) -> Tensor:
        """
        Each element, limited to the range from min to max. A bound may be a number, a tensor or None.
        """

    def sum(
        self,
        axis: devmat.typing.Ints | None = None,
        *,
        dtype: devmat.typing.DTypeLike | None = None,
        keepdims: bool = False,
        dim: devmat.typing.Ints | None = None,
        keepdim: bool = False,
        out: Tensor | None = None,
    ) -> Tensor:
        """
        Over some axes, or all: the sum; signed integers and bool give int64, and unsigned ones uint64.
        """

    def mean(
        self,
        axis: devmat.typing.Ints | None = None,
        *,
        dtype: devmat.typing.DTypeLike | None = None,
        keepdims: bool = False,
        dim: devmat.typing.Ints | None = None,
        keepdim: bool = False,
        out: Tensor | None = None,
    ) -> Tensor:
        """Over some axes, or all: the mean; integers and bool give float64."""

    def min(
        self,
        axis: devmat.typing.Ints | None = None,
        *,
        dtype: devmat.typing.DTypeLike | None = None,
        keepdims: bool = False,
        dim: devmat.typing.Ints | None = None,
        keepdim: bool = False,
        out: Tensor | None = None,
    ) -> Tensor:
        """Over some axes, or all: the least element."""

    def max(
        self,
        axis: devmat.typing.Ints | None = None,
        *,
        dtype: devmat.typing.DTypeLike | None = None,
        keepdims: bool = False,
        dim: devmat.typing.Ints | None = None,
        keepdim: bool = False,
        out: Tensor | None = None,
    ) -> Tensor:
        """Over some axes, or all: the greatest element."""

    def argmin(
        self,
        axis: devmat.typing.Ints | None = None,
        *,
        dtype: devmat.typing.DTypeLike | None = None,
        keepdims: bool = False,
        dim: devmat.typing.Ints | None = None,
        keepdim: bool = False,
        out: Tensor | None = None,
    ) -> Tensor:
        """
        Over some axes, or all: the first index of the least, as int64, in row-major order of the reduced axes.
        """

    def argmax(
        self,
        axis: devmat.typing.Ints | None = None,
        *,
        dtype: devmat.typing.DTypeLike | None = None,
        keepdims: bool = False,
        dim: devmat.typing.Ints | None = None,
        keepdim: bool = False,
        out: Tensor | None = None,
    ) -> Tensor:
        """
        Over some axes, or all: the first index of the greatest, as int64, in row-major order of the reduced axes.
        """

    def prod(
        self,
        axis: devmat.typing.Ints | None = None,
        *,
        dtype: devmat.typing.DTypeLike | None = None,
        keepdims: bool = False,
        dim: devmat.typing.Ints | None = None,
        keepdim: bool = False,
        out: Tensor | None = None,
    ) -> Tensor:
        """
        Over some axes, or all: the product, in the dtype that a sum would have.
        """

    def norm(
        self,
        *,
        axis: devmat.typing.Ints | None = None,
        dtype: devmat.typing.DTypeLike | None = None,
        keepdims: bool = False,
        dim: devmat.typing.Ints | None = None,
        keepdim: bool = False,
        out: Tensor | None = None,
    ) -> Tensor:
        """
        The Frobenius norm over some axes, or all, with no overflow on the way.
        """

    def any(
        self,
        axis: devmat.typing.Ints | None = None,
        *,
        keepdims: bool = False,
        dim: devmat.typing.Ints | None = None,
        keepdim: bool = False,
        out: Tensor | None = None,
    ) -> Tensor:
        """Whether an element is not 0, over some axes or all."""

    def all(
        self,
        axis: devmat.typing.Ints | None = None,
        *,
        keepdims: bool = False,
        dim: devmat.typing.Ints | None = None,
        keepdim: bool = False,
        out: Tensor | None = None,
    ) -> Tensor:
        """Whether no element is 0, over some axes or all."""

    def var(
        self,
        axis: devmat.typing.Ints | None = None,
        *,
        correction: float = 0.0,
        ddof: float = 0.0,
        keepdims: bool = False,
        dim: devmat.typing.Ints | None = None,
        keepdim: bool = False,
        out: Tensor | None = None,
    ) -> Tensor:
        """
        The variance over some axes, or all. It divides by n - correction: by n, unlike PyTorch, by default.
        """

    def std(
        self,
        axis: devmat.typing.Ints | None = None,
        *,
        correction: float = 0.0,
        ddof: float = 0.0,
        keepdims: bool = False,
        dim: devmat.typing.Ints | None = None,
        keepdim: bool = False,
        out: Tensor | None = None,
    ) -> Tensor:
        """The square root of var()."""

    def cumulative_sum(
        self,
        axis: SupportsIndex | None = None,
        *,
        dtype: devmat.typing.DTypeLike | None = None,
        include_initial: bool = False,
        dim: SupportsIndex | None = None,
        out: Tensor | None = None,
    ) -> Tensor:
        """
        The running sum along an axis; from a first 0, with include_initial. Integers give int64 or uint64.
        """

    def cumsum(
        self,
        axis: SupportsIndex | None = None,
        *,
        dtype: devmat.typing.DTypeLike | None = None,
        include_initial: bool = False,
        dim: SupportsIndex | None = None,
        out: Tensor | None = None,
    ) -> Tensor:
        """
        cumulative_sum(), but over all the elements in row-major order if there is no axis.
        """

    def top_k(
        self,
        k: int,
        axis: int = -1,
        *,
        largest: bool = True,
        dim: int | None = None,
        out: tuple[Tensor, Tensor] | None = None,
    ) -> tuple[Tensor, Tensor]:
        """
        The k largest (or smallest) elements along an axis, in order, and their indices.
        """

    def argsort(
        self,
        axis: int = -1,
        *,
        descending: bool = False,
        stable: bool = True,
        dim: int | None = None,
        out: Tensor | None = None,
    ) -> Tensor:
        """
        The indices that sort along an axis. Equal elements always keep their order.
        """

    def dot(self, y: Tensor) -> Tensor:
        """The inner product of two vectors, or x @ y where one is a matrix."""

    def mm(self, y: Tensor, *, out: Tensor | None = None) -> Tensor:
        """x @ y, for two matrices."""

    def outer(self, y: Tensor) -> Tensor:
        """The matrix of each element of x times each element of y."""

    def diagonal(self, offset: int = 0) -> Tensor:
        """
        A view of a diagonal of the last two axes; a positive offset is above the main one.
        """

    def diag(self, k: int = 0) -> Tensor:
        """
        A matrix with a vector on diagonal k, or a read-only view of that diagonal of a matrix.
        """

    def trace(self, offset: int = 0) -> Tensor:
        """The sum of a diagonal of the last two axes."""

    def triu(self, k: int = 0) -> Tensor:
        """A copy with zeros below diagonal k of the last two axes."""

    def tril(self, k: int = 0) -> Tensor:
        """A copy with zeros above diagonal k of the last two axes."""

def empty(
    shape: devmat.typing.Ints,
    dtype: devmat.typing.DTypeLike,
    device: devmat.typing.DeviceLike | None,
    pinned: bool = False,
) -> Tensor: ...
def arange(
    start: float, stop: float, step: float, dtype: devmat.typing.DTypeLike, device: devmat.typing.DeviceLike | None
) -> Tensor: ...
def fill_arange(out: Tensor, start: float, step: float) -> None: ...
def fill_identity(out: Tensor) -> None: ...
def fill_uniform(out: Tensor, a: float, b: float, seed: int, offset: int) -> None: ...
def fill_normal(out: Tensor, a: float, b: float, seed: int, offset: int) -> None: ...
def to_bytes(x: Tensor) -> bytes: ...
def fill_bytes(out: Tensor, data: bytes) -> None: ...
def broadcast_to(x: Tensor, shape: devmat.typing.Ints) -> Tensor:
    """
    A view that repeats axes of size 1, and adds leading ones. It cannot be written.
    """

def strided_view(x: Tensor, offset: int, shape: devmat.typing.Ints, strides: devmat.typing.Ints) -> Tensor: ...
def from_numbers(
    numbers: Any | None,
    dtype: devmat.typing.DTypeLike | None,
    device: devmat.typing.DeviceLike | None,
    exact: bool,
    wide_floats: bool = False,
) -> Tensor | None:
    """
    A tensor of nested lists of numbers; None if they hold anything else. Unless exact, fractions are dropped.
    """

def from_dlpack(source: Any | None) -> Tensor: ...
def from_buffer(source: Any, may_copy: bool) -> Tensor: ...
def from_arrays(arrays: Any) -> Tensor | None: ...
def from_pointer(
    address: int,
    shape: devmat.typing.Ints,
    dtype: devmat.typing.DTypeLike,
    device: devmat.typing.DeviceLike,
    *,
    strides: devmat.typing.Ints | None = None,
    read_only: bool = False,
    owner: Any | None = None,
) -> Tensor:
    """
    A tensor over memory that you vouch for, which is ready on the current stream. Strides count elements. `owner` is kept alive until devmat's work on the memory has ended.
    """

def gather_rows(x: Tensor, indices: Tensor, *, out: Tensor | None = None) -> Tensor:
    """The rows that `indices` names, as NumPy's t[indices]."""

def write_rows(x: Tensor, indices: Tensor, values: Tensor) -> None:
    """
    Writes `values` to the rows of `t` that `indices` names, as NumPy's t[indices] = values.
    """

def add_rows(x: Tensor, indices: Tensor, values: Tensor) -> None:
    """
    Adds `values` to the rows of `t` that `indices` names, as NumPy's add.at(t, indices, values).
    """

def select_by_mask(x: Tensor, mask: Tensor) -> Tensor:
    """The rows where a bool mask is true, as NumPy's t[mask]."""

def flatnonzero(x: Tensor) -> Tensor:
    """The int64 indices, in row-major order, of the elements that are not 0."""

def softmax(x: Tensor, axis: int = -1, *, dim: int | None = None, out: Tensor | None = None) -> Tensor:
    """exp(x) / sum(exp(x)) along one axis, for float types."""

def log_softmax(x: Tensor, axis: int = -1, *, dim: int | None = None, out: Tensor | None = None) -> Tensor:
    """The logarithm of the softmax."""

def negative(x: Tensor, *, out: Tensor | None = None) -> Tensor:
    """For each element x: -x."""

def abs(x: Tensor, *, out: Tensor | None = None) -> Tensor:
    """For each element x: the absolute value."""

def relu(x: Tensor, *, out: Tensor | None = None) -> Tensor:
    """For each element x: max(x, 0)."""

def sqrt(x: Tensor, *, out: Tensor | None = None) -> Tensor:
    """For each element x: the square root."""

def exp(x: Tensor, *, out: Tensor | None = None) -> Tensor:
    """For each element x: the exponential."""

def log(x: Tensor, *, out: Tensor | None = None) -> Tensor:
    """For each element x: the natural logarithm."""

def tanh(x: Tensor, *, out: Tensor | None = None) -> Tensor:
    """For each element x: the hyperbolic tangent."""

def sigmoid(x: Tensor, *, out: Tensor | None = None) -> Tensor:
    """For each element x: 1 / (1 + exp(-x))."""

def silu(x: Tensor, *, out: Tensor | None = None) -> Tensor:
    """For each element x: x * sigmoid(x)."""

def sin(x: Tensor, *, out: Tensor | None = None) -> Tensor:
    """For each element x: the sine."""

def cos(x: Tensor, *, out: Tensor | None = None) -> Tensor:
    """For each element x: the cosine."""

def floor(x: Tensor, *, out: Tensor | None = None) -> Tensor:
    """For each element x: the nearest whole number that is not above it."""

def ceil(x: Tensor, *, out: Tensor | None = None) -> Tensor:
    """For each element x: the nearest whole number that is not below it."""

def round(x: Tensor, *, out: Tensor | None = None) -> Tensor:
    """
    For each element x: the nearest whole number; a tie goes to the even one.
    """

def sign(x: Tensor, *, out: Tensor | None = None) -> Tensor:
    """For each element x: -1, 0 or 1; NaN stays NaN."""

def isnan(x: Tensor, *, out: Tensor | None = None) -> Tensor:
    """For each element x: whether it is NaN, as bool."""

def isfinite(x: Tensor, *, out: Tensor | None = None) -> Tensor:
    """For each element x: whether it is neither NaN nor infinite, as bool."""

def gelu(x: Tensor, approximate: str = "none", *, out: Tensor | None = None) -> Tensor:
    """
    The GELU of each element of a float tensor: exact, or with approximate='tanh'.
    """

def add(a: devmat.typing.Operand, b: devmat.typing.Operand, *, out: Tensor | None = None) -> Tensor:
    """For each pair of elements a and b: a + b; of bool, or."""

def subtract(a: devmat.typing.Operand, b: devmat.typing.Operand, *, out: Tensor | None = None) -> Tensor:
    """For each pair of elements a and b: a - b; not of bool."""

def multiply(a: devmat.typing.Operand, b: devmat.typing.Operand, *, out: Tensor | None = None) -> Tensor:
    """For each pair of elements a and b: a * b; of bool, and."""

def divide(a: devmat.typing.Operand, b: devmat.typing.Operand, *, out: Tensor | None = None) -> Tensor:
    """
    For each pair of elements a and b: a / b; integers and bool are divided as float64, and give float64.
    """

def power(a: devmat.typing.Operand, b: devmat.typing.Operand, *, out: Tensor | None = None) -> Tensor:
    """
    For each pair of elements a and b: a ** b; not of bool; negative integer exponents in a tensor round toward 0.
    """

def minimum(a: devmat.typing.Operand, b: devmat.typing.Operand, *, out: Tensor | None = None) -> Tensor:
    """For each pair of elements a and b: the smaller; NaN if either is."""

def maximum(a: devmat.typing.Operand, b: devmat.typing.Operand, *, out: Tensor | None = None) -> Tensor:
    """For each pair of elements a and b: the larger; NaN if either is."""

def equal(a: devmat.typing.Operand, b: devmat.typing.Operand, *, out: Tensor | None = None) -> Tensor:
    """For each pair of elements a and b: a == b."""

def not_equal(a: devmat.typing.Operand, b: devmat.typing.Operand, *, out: Tensor | None = None) -> Tensor:
    """For each pair of elements a and b: a != b."""

def less(a: devmat.typing.Operand, b: devmat.typing.Operand, *, out: Tensor | None = None) -> Tensor:
    """For each pair of elements a and b: a < b."""

def less_equal(a: devmat.typing.Operand, b: devmat.typing.Operand, *, out: Tensor | None = None) -> Tensor:
    """For each pair of elements a and b: a <= b."""

def greater(a: devmat.typing.Operand, b: devmat.typing.Operand, *, out: Tensor | None = None) -> Tensor:
    """For each pair of elements a and b: a > b."""

def greater_equal(a: devmat.typing.Operand, b: devmat.typing.Operand, *, out: Tensor | None = None) -> Tensor:
    """For each pair of elements a and b: a >= b."""

def floor_divide(a: devmat.typing.Operand, b: devmat.typing.Operand, *, out: Tensor | None = None) -> Tensor:
    """
    For each pair of elements a and b: a // b, which rounds down; not of bool; an integer divisor of 0 gives 0.
    """

def remainder(a: devmat.typing.Operand, b: devmat.typing.Operand, *, out: Tensor | None = None) -> Tensor:
    """
    For each pair of elements a and b: a % b, with the sign of b; not of bool; an integer divisor of 0 gives 0.
    """

def clip(
    x: Tensor,
    min: devmat.typing.Operand | None = None,
    max: devmat.typing.Operand | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    Each element, limited to the range from min to max. A bound may be a number, a tensor or None.
    """

def where(
    condition: Tensor, a: devmat.typing.Operand, b: devmat.typing.Operand, *, out: Tensor | None = None
) -> Tensor:
    """a where the bool condition is true, and b elsewhere."""

def concatenate(
    tensors: Sequence[Tensor], axis: int = 0, *, dim: int | None = None, out: Tensor | None = None
) -> Tensor:
    """Join tensors along an axis that they have."""

def sum(
    x: Tensor,
    axis: devmat.typing.Ints | None = None,
    *,
    dtype: devmat.typing.DTypeLike | None = None,
    keepdims: bool = False,
    dim: devmat.typing.Ints | None = None,
    keepdim: bool = False,
    out: Tensor | None = None,
) -> Tensor:
    """
    Over some axes, or all: the sum; signed integers and bool give int64, and unsigned ones uint64.
    """

def mean(
    x: Tensor,
    axis: devmat.typing.Ints | None = None,
    *,
    dtype: devmat.typing.DTypeLike | None = None,
    keepdims: bool = False,
    dim: devmat.typing.Ints | None = None,
    keepdim: bool = False,
    out: Tensor | None = None,
) -> Tensor:
    """Over some axes, or all: the mean; integers and bool give float64."""

def min(
    x: Tensor,
    axis: devmat.typing.Ints | None = None,
    *,
    dtype: devmat.typing.DTypeLike | None = None,
    keepdims: bool = False,
    dim: devmat.typing.Ints | None = None,
    keepdim: bool = False,
    out: Tensor | None = None,
) -> Tensor:
    """Over some axes, or all: the least element."""

def max(
    x: Tensor,
    axis: devmat.typing.Ints | None = None,
    *,
    dtype: devmat.typing.DTypeLike | None = None,
    keepdims: bool = False,
    dim: devmat.typing.Ints | None = None,
    keepdim: bool = False,
    out: Tensor | None = None,
) -> Tensor:
    """Over some axes, or all: the greatest element."""

def argmin(
    x: Tensor,
    axis: devmat.typing.Ints | None = None,
    *,
    dtype: devmat.typing.DTypeLike | None = None,
    keepdims: bool = False,
    dim: devmat.typing.Ints | None = None,
    keepdim: bool = False,
    out: Tensor | None = None,
) -> Tensor:
    """
    Over some axes, or all: the first index of the least, as int64, in row-major order of the reduced axes.
    """

def argmax(
    x: Tensor,
    axis: devmat.typing.Ints | None = None,
    *,
    dtype: devmat.typing.DTypeLike | None = None,
    keepdims: bool = False,
    dim: devmat.typing.Ints | None = None,
    keepdim: bool = False,
    out: Tensor | None = None,
) -> Tensor:
    """
    Over some axes, or all: the first index of the greatest, as int64, in row-major order of the reduced axes.
    """

def prod(
    x: Tensor,
    axis: devmat.typing.Ints | None = None,
    *,
    dtype: devmat.typing.DTypeLike | None = None,
    keepdims: bool = False,
    dim: devmat.typing.Ints | None = None,
    keepdim: bool = False,
    out: Tensor | None = None,
) -> Tensor:
    """
    Over some axes, or all: the product, in the dtype that a sum would have.
    """

def norm(
    x: Tensor,
    *,
    axis: devmat.typing.Ints | None = None,
    dtype: devmat.typing.DTypeLike | None = None,
    keepdims: bool = False,
    dim: devmat.typing.Ints | None = None,
    keepdim: bool = False,
    out: Tensor | None = None,
) -> Tensor:
    """
    The Frobenius norm over some axes, or all, with no overflow on the way.
    """

def any(
    x: Tensor,
    axis: devmat.typing.Ints | None = None,
    *,
    keepdims: bool = False,
    dim: devmat.typing.Ints | None = None,
    keepdim: bool = False,
    out: Tensor | None = None,
) -> Tensor:
    """Whether an element is not 0, over some axes or all."""

def all(
    x: Tensor,
    axis: devmat.typing.Ints | None = None,
    *,
    keepdims: bool = False,
    dim: devmat.typing.Ints | None = None,
    keepdim: bool = False,
    out: Tensor | None = None,
) -> Tensor:
    """Whether no element is 0, over some axes or all."""

def var(
    x: Tensor,
    axis: devmat.typing.Ints | None = None,
    *,
    correction: float = 0.0,
    ddof: float = 0.0,
    keepdims: bool = False,
    dim: devmat.typing.Ints | None = None,
    keepdim: bool = False,
    out: Tensor | None = None,
) -> Tensor:
    """
    The variance over some axes, or all. It divides by n - correction: by n, unlike PyTorch, by default.
    """

def std(
    x: Tensor,
    axis: devmat.typing.Ints | None = None,
    *,
    correction: float = 0.0,
    ddof: float = 0.0,
    keepdims: bool = False,
    dim: devmat.typing.Ints | None = None,
    keepdim: bool = False,
    out: Tensor | None = None,
) -> Tensor:
    """The square root of var()."""

def cumulative_sum(
    x: Tensor,
    axis: SupportsIndex | None = None,
    *,
    dtype: devmat.typing.DTypeLike | None = None,
    include_initial: bool = False,
    dim: SupportsIndex | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """
    The running sum along an axis; from a first 0, with include_initial. Integers give int64 or uint64.
    """

def cumsum(
    x: Tensor,
    axis: SupportsIndex | None = None,
    *,
    dtype: devmat.typing.DTypeLike | None = None,
    include_initial: bool = False,
    dim: SupportsIndex | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """
    cumulative_sum(), but over all the elements in row-major order if there is no axis.
    """

def top_k(
    x: Tensor,
    k: int,
    axis: int = -1,
    *,
    largest: bool = True,
    dim: int | None = None,
    out: tuple[Tensor, Tensor] | None = None,
) -> tuple[Tensor, Tensor]:
    """
    The k largest (or smallest) elements along an axis, in order, and their indices.
    """

def sort(
    x: Tensor,
    axis: int = -1,
    *,
    descending: bool = False,
    stable: bool = True,
    dim: int | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """A copy that is sorted along an axis. NaN is larger than any number."""

def argsort(
    x: Tensor,
    axis: int = -1,
    *,
    descending: bool = False,
    stable: bool = True,
    dim: int | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """
    The indices that sort along an axis. Equal elements always keep their order.
    """

def dot(x: Tensor, y: Tensor) -> Tensor:
    """The inner product of two vectors, or x @ y where one is a matrix."""

def mm(x: Tensor, y: Tensor, *, out: Tensor | None = None) -> Tensor:
    """x @ y, for two matrices."""

def outer(x: Tensor, y: Tensor) -> Tensor:
    """The matrix of each element of x times each element of y."""

def diagonal(x: Tensor, offset: int = 0) -> Tensor:
    """
    A view of a diagonal of the last two axes; a positive offset is above the main one.
    """

def diag(x: Tensor, k: int = 0) -> Tensor:
    """
    A matrix with a vector on diagonal k, or a read-only view of that diagonal of a matrix.
    """

def trace(x: Tensor, offset: int = 0) -> Tensor:
    """The sum of a diagonal of the last two axes."""

def triu(x: Tensor, k: int = 0) -> Tensor:
    """A copy with zeros below diagonal k of the last two axes."""

def tril(x: Tensor, k: int = 0) -> Tensor:
    """A copy with zeros above diagonal k of the last two axes."""

class Packed:
    """
    A weight, float or quantised, in the layout that its device multiplies fastest. It never changes.
    """

    @staticmethod
    def frombytes(
        data: bytes | bytearray | memoryview | numpy.typing.NDArray[Any],
        shape: devmat.typing.Ints,
        format: str,
        *,
        device: devmat.typing.DeviceLike | None = None,
    ) -> Packed:
        """A weight from its rows of blocks, as a GGUF file has them."""

    def tobytes(self) -> bytes:
        """The rows of blocks, as a GGUF file has them."""

    @property
    def shape(self) -> tuple[int, ...]:
        """(outputs, inputs); for pack(b), the shape of b.T."""

    @property
    def ndim(self) -> int: ...
    @property
    def format(self) -> str:
        """Such as 'q4_k' or 'float32'."""

    @property
    def nbytes(self) -> int: ...
    @property
    def device(self) -> Device: ...
    def to(self, device: devmat.typing.DeviceLike) -> Packed:
        """This weight if it is on the device already, or else a copy there."""

    def dequantize(self, *, out: Tensor | None = None) -> Tensor:
        """The exact values, as float32; float64 stays float64."""

    def gather_rows(self, indices: Tensor, *, out: Tensor | None = None) -> Tensor:
        """self.dequantize()[indices], which reads only those rows."""

    def __getitem__(self, key: Any | None) -> Tensor:
        """
        Dequantised rows, by a number, a slice, or a list or tensor of integers.
        """

    def __len__(self) -> int: ...
    def __rmatmul__(self, arg: Tensor, /) -> Tensor: ...
    def __repr__(self) -> str: ...
    def __reduce__(self) -> Any: ...

def pack(b: Tensor) -> Packed:
    """Pack the matrix b once, for many products a @ b."""

def pack_weight(weight: Tensor) -> Packed:
    """Pack an (outputs, inputs) matrix once, for linear()."""

def quantize(weight: Tensor, format: str) -> Packed:
    """
    Round an (outputs, inputs) matrix to 'q8_0' or 'q4_0', for linear(). Its inputs are a multiple of 32.
    """

def matmul(a: devmat.typing.Operand, b: devmat.typing.Operand, *, out: Tensor | None = None) -> Tensor:
    """
    a @ b by NumPy's rules, for float types. Half types accumulate in float32, which `out` may then be.
    """

def gemm(a: Tensor, b: Tensor | Packed, c: Tensor, *, alpha: float = 1.0, beta: float = 0.0) -> Tensor:
    """
    Set c to alpha * (a @ b) + beta * c, and return it. If beta is 0, c is not read.
    """

def linear(
    x: Tensor,
    weight: Tensor | Packed,
    bias: Tensor | None = None,
    *,
    activation: Literal["relu", "gelu", "gelu_tanh", "silu"] | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """activation(x @ weight.T + bias), in one pass."""

def attention(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    causal: bool = True,
    scale: float | None = None,
    mask: Tensor | None = None,
    length: devmat.typing.Operand | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    softmax(scale * q @ k.T + mask) @ v, for operands of (..., heads, positions, size).

    k and v may have fewer heads, and a half type. Only the first `length` keys count. If `causal`, the queries
    are the last of those positions, and see no later key. A bool mask hides a key where it is False.
    """

def rms_norm(x: Tensor, weight: Tensor | None = None, eps: float = 1e-05, *, out: Tensor | None = None) -> Tensor:
    """x / sqrt(mean(x * x) + eps) * weight, over the last axis."""

def layer_norm(
    x: Tensor,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-05,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """
    (x - mean(x)) / sqrt(var(x) + eps) * weight + bias, over the last axis.
    """

def rope(
    x: Tensor,
    positions: devmat.typing.Operand,
    base: float = 10000.0,
    interleaved: bool = False,
    *,
    factors: Tensor | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """
    Rotary embedding: turn pair i of each row by position * base ** (-2i / size) / factors[i] radians.

    `positions` broadcasts to x.shape[:-1]. A pair is elements i and i + size / 2, or if `interleaved`, neighbours.
    """

class File:
    @staticmethod
    def open(path: bytes) -> File: ...
    @staticmethod
    def open_memory(content: Any) -> File: ...
    def format(self) -> int: ...
    def entries(self) -> list[tuple[str, DType | None, str, tuple[int, ...], int, str | None, str | None]]: ...
    def metadata(self) -> dict[str, Any]: ...
    def load(self, name: str | None, device: devmat.typing.DeviceLike | None) -> Tensor: ...
    def load_packed(self, name: str | None, device: devmat.typing.DeviceLike | None) -> Packed: ...
    def load_all(self, device: devmat.typing.DeviceLike | None) -> list[Tensor]: ...

def save(path: bytes, x: Tensor) -> None: ...
def save_named(
    path: bytes, tensors: Sequence[tuple[str, Tensor]], metadata: Sequence[tuple[str, str]], format: int, compress: bool
) -> None: ...

LAYER_SEQUENTIAL: int = 1

LAYER_LINEAR: int = 2

LAYER_LAZY_LINEAR: int = 3

LAYER_RELU: int = 4

LAYER_GELU: int = 5

LAYER_GELU_TANH: int = 6

LAYER_TANH: int = 7

LAYER_SIGMOID: int = 8

LAYER_LAYER_NORM: int = 9

LAYER_DROPOUT: int = 10

LAYER_FLATTEN: int = 11

INITIALIZER_DEFAULT: int = 0

INITIALIZER_XAVIER: int = 1

INITIALIZER_KAIMING: int = 2

PARAMETER_VALUE: int = 0

PARAMETER_GRADIENT: int = 1

PARAMETER_FIRST_MOMENT: int = 2

PARAMETER_SECOND_MOMENT: int = 3

LOSS_CROSS_ENTROPY: int = 1

LOSS_MSE: int = 2

OPTIMIZER_SGD: int = 1

OPTIMIZER_ADAM: int = 2

OPTIMIZER_ADAMW: int = 3

PROGRESS_STEP: int = 1

PROGRESS_EPOCH: int = 3

class Model:
    def __init__(
        self,
        kind: int,
        device: devmat.typing.DeviceLike | None = None,
        dtype: devmat.typing.DTypeLike | None = None,
        bias: bool = True,
        inputs: int = 0,
        outputs: int = 0,
        probability: float = 0.0,
        epsilon: float = 0.0,
        seed: int = 0,
        initializer: int = 0,
    ) -> None: ...
    def append(self, arg0: str, arg1: Model, /) -> None: ...
    def format(self) -> str: ...
    def device(self) -> Device: ...
    def to(self, device: devmat.typing.DeviceLike, dtype: devmat.typing.DTypeLike | None) -> None: ...
    def initialize(self, arg0: int, arg1: int, /) -> None: ...
    def parameter_names(self) -> list[str]: ...
    def parameter(self, arg0: str, arg1: int, /) -> Tensor: ...
    def load_state(self, arg0: Sequence[tuple[str, Tensor]], arg1: bool, /) -> None: ...
    def predict(self, arg: Tensor, /) -> Tensor: ...
    def forward(self, arg0: Tensor, arg1: int, /) -> Tensor: ...
    def backward(self, arg0: Tensor, arg1: bool, arg2: bool, /) -> Tensor | None: ...
    def clip_gradients(self, arg: float, /) -> Tensor: ...
    def step(self, arg: Any, /) -> None: ...
    def reset_optimizer(self) -> None: ...

def loss(arg0: int, arg1: Tensor, arg2: Tensor, arg3: bool, /) -> tuple[Tensor, Tensor | None]: ...

class Group:
    def __init__(self, devices: Sequence[Device], communicator: Any | None, timeout: float, nccl: bool) -> None: ...
    def rank(self) -> int: ...
    def size(self) -> int: ...
    def transport(self) -> str: ...
    def exchange(self, tensors: Sequence[Tensor], root: int | None) -> None: ...
    def abort(self) -> None: ...
    def close(self) -> None: ...

class Trainer:
    def __init__(
        self, max_epochs: int, num_gpus: int, gradient_clip_val: float, seed: int, group: Group | None
    ) -> None: ...
    def devices(self) -> list[Device]: ...
    def fit(
        self,
        model: Model,
        train: tuple[Tensor, Tensor] | Callable[[int, int], tuple[Tensor, Tensor] | None],
        validation: tuple[Tensor, Tensor] | Callable[[int, int], tuple[Tensor, Tensor] | None] | None,
        optimizer: Any,
        batch_size: int,
        loss: int,
        shuffle: bool,
        resume: bool,
        report: Callable[[int, int, int, int], bool] | None,
    ) -> None: ...
    def history(self, arg: str, /) -> list[float]: ...
    def save(self, arg0: Model, arg1: bytes, /) -> None: ...
    def load(self, arg0: Model, arg1: bytes, arg2: bool, /) -> None: ...
