"""Find GPUs, keep tensors on them and multiply matrices, with a fast CPU fallback.

    import devmat as dm
    x = dm.rand(2, 3, device=dm.try_gpu())  # the first GPU, or the CPU
    print(x @ x.T)

Data moves between devices only when you ask. Importing the package starts neither CUDA nor NumPy.
"""

from devmat._composed import allclose as allclose, isclose as isclose, nonzero as nonzero
from devmat._convert import stack as stack
from devmat._core import (
    Device as Device,
    DType as DType,
    Event as Event,
    Graph as Graph,
    Packed as Packed,
    Stream as Stream,
    Tensor as Tensor,
    __version__ as __version__,
    all as all,
    any as any,
    argsort as argsort,
    attention as attention,
    best_device as best_device,
    broadcast_to as broadcast_to,
    clip as clip,
    concatenate as concatenate,
    cpu as cpu,
    cumsum as cumsum,
    cumulative_sum as cumulative_sum,
    default_device as default_device,
    diag as diag,
    diagonal as diagonal,
    dot as dot,
    dtype as dtype,
    from_pointer as from_pointer,
    gelu as gelu,
    gemm as gemm,
    get_num_threads as get_num_threads,
    gpu as gpu,
    gpu_diagnosis as gpu_diagnosis,
    layer_norm as layer_norm,
    linear as linear,
    list_devices as list_devices,
    matmul as matmul,
    mm as mm,
    norm as norm,
    num_gpus as num_gpus,
    outer as outer,
    pack as pack,
    pack_weight as pack_weight,
    quantize as quantize,
    rms_norm as rms_norm,
    rope as rope,
    set_default_device as set_default_device,
    set_num_threads as set_num_threads,
    sort as sort,
    std as std,
    synchronize as synchronize,
    top_k as top_k,
    trace as trace,
    tril as tril,
    triu as triu,
    try_all_gpus as try_all_gpus,
    try_gpu as try_gpu,
    var as var,
    where as where,
)
from devmat._generated import *  # noqa: F403
from devmat._seeds import manual_seed as manual_seed
from devmat.creation import (
    arange as arange,
    asarray as asarray,
    empty as empty,
    empty_like as empty_like,
    empty_pinned as empty_pinned,
    eye as eye,
    from_dlpack as from_dlpack,
    full as full,
    linspace as linspace,
    ones as ones,
    ones_like as ones_like,
    rand as rand,
    randn as randn,
    tensor as tensor,
    zeros as zeros,
    zeros_like as zeros_like,
)
from devmat.errors import (
    CommunicationError as CommunicationError,
    DeviceError as DeviceError,
    DeviceLostError as DeviceLostError,
    DeviceMismatchError as DeviceMismatchError,
    DTypeError as DTypeError,
    Error as Error,
    FileError as FileError,
    FormatError as FormatError,
    InvalidArgumentError as InvalidArgumentError,
    NoDeviceError as NoDeviceError,
    NotFoundError as NotFoundError,
    OutOfMemoryError as OutOfMemoryError,
    OutOfRangeError as OutOfRangeError,
    ShapeError as ShapeError,
    StateError as StateError,
    UnsupportedError as UnsupportedError,
)

device = Device  # PyTorch's name

float32 = dtype("float32")
float64 = dtype("float64")
float16 = dtype("float16")
bfloat16 = dtype("bfloat16")
int8 = dtype("int8")
int16 = dtype("int16")
int32 = dtype("int32")
int64 = dtype("int64")
uint8 = dtype("uint8")
uint16 = dtype("uint16")
uint32 = dtype("uint32")
uint64 = dtype("uint64")
bool = dtype("bool")

# These load on first use, which keeps the import quick.
_LAZY = {
    "cuda": ["cuda"],
    "files": ["File", "TensorInfo", "load", "save"],
    "group": ["Group"],
    "history": ["History"],
    "nn": ["nn"],
    "optim": ["optim"],
    "trainer": ["Progress", "Trainer"],
}

TYPE_CHECKING = False
if TYPE_CHECKING:
    from devmat import cuda as cuda, nn as nn, optim as optim
    from devmat.files import File as File, TensorInfo as TensorInfo, load as load, save as save
    from devmat.group import Group as Group
    from devmat.history import History as History
    from devmat.trainer import Progress as Progress, Trainer as Trainer
else:
    __all__ = [
        name for name in list(globals()) if name[0] != "_" and name not in ("creation", "errors", "TYPE_CHECKING")
    ]
    __all__ += [name for names in _LAZY.values() for name in names]

    def __getattr__(name: str) -> object:
        from importlib import import_module

        for module, names in _LAZY.items():
            if name in names:
                loaded = import_module(f"devmat.{module}")
                return globals().setdefault(name, loaded if name == module else getattr(loaded, name))
        return import_module("devmat._torch_names").refuse("dm", name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
