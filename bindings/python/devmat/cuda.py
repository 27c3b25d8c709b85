"""PyTorch's names for asking about CUDA's devices. Other platforms' devices do not count here."""

from __future__ import annotations

from devmat import _core, _torch_names
from devmat._core import Device
from devmat.errors import InvalidArgumentError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from devmat.typing import DeviceLike
else:
    __getattr__ = _torch_names.refuser("dm.cuda")


def _device(name: int | DeviceLike | None, current: Device) -> Device:
    """With no name, it is `current` if that is CUDA's, and the first otherwise."""
    if name is None:
        return current if current.type == "cuda" else Device("cuda", 0)
    device = Device("cuda", name) if hasattr(name, "__index__") else Device(name)
    if device.type != "cuda":
        raise InvalidArgumentError(f"{device} is not a CUDA device; .to() and devmat.synchronize() take any")
    return device


def device_count() -> int:
    """How many CUDA devices there are."""
    if _core.gpu(0).type == "cuda":
        return _core.num_gpus()  # which need not start CUDA
    return sum(device.type == "cuda" for device in _core.list_devices())


def is_available() -> bool:
    """Whether there is a CUDA device."""
    return device_count() > 0


def synchronize(device: int | DeviceLike | None = None) -> None:
    """Wait for a CUDA device's work, or for that of every GPU that has been given any."""
    _core.synchronize(None if device is None else _device(device, _core.cpu()))
