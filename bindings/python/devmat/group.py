"""Sums and broadcasts across devices, processes and machines."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from devmat import _core
from devmat._core import Device, Tensor
from devmat.typing import DeviceLike


class Group:
    """Some devices in each of one or more processes. Each device is a rank; they are numbered process by process.

    `devices` are distinct GPUs, or the CPU alone; by default, the default device. `comm` is an mpi4py communicator, or
    any object with the attributes and methods of devmat.mpi.Communicator. Every process must make the same calls in
    the same order. If a rank fails or is late, the others get a CommunicationError within `timeout` seconds.
    """

    def __init__(
        self,
        devices: Sequence[DeviceLike] | DeviceLike | None = None,
        comm: Any = None,
        *,
        timeout: float = 300,
        nccl: bool = True,
    ) -> None:
        if devices is None or isinstance(devices, str | Device):
            devices = [_core.default_device() if devices is None else devices]
        if hasattr(comm, "Iallreduce"):
            from devmat.mpi import Communicator

            comm = Communicator(comm)
        self.devices = [Device(device) for device in devices]
        self._group = _core.Group(self.devices, comm, timeout, nccl)

    def __enter__(self) -> Group:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def rank(self) -> int:
        """The rank of this process's first device; its others follow."""
        return self._group.rank()

    @property
    def size(self) -> int:
        """The number of ranks in all processes."""
        return self._group.size()

    @property
    def transport(self) -> str:
        """How data moves: "nccl", "copies" within one process, or "host" through the communicator."""
        return self._group.transport()

    def all_reduce(self, tensors: Sequence[Tensor] | Tensor) -> None:
        """Replace every rank's tensor by the sum of all. Give one for each of this process's devices."""
        self._group.exchange([tensors] if isinstance(tensors, Tensor) else tensors, None)

    def broadcast(self, tensors: Sequence[Tensor] | Tensor, root: int = 0) -> None:
        """Copy the tensor of rank `root` into those of all others. Give one for each of this process's devices."""
        self._group.exchange([tensors] if isinstance(tensors, Tensor) else tensors, root.__index__())

    def abort(self) -> None:
        """Stop waiting for other ranks, and fail the group in this process. Any thread may call it."""
        self._group.abort()

    def close(self) -> None:
        """Wait for the group's queued work, and free it once no Trainer uses it."""
        self._group.close()
