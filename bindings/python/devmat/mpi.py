"""The adapter for mpi4py. devmat.Group(comm=MPI.COMM_WORLD) uses it; the library itself does not link MPI."""

from collections.abc import Callable
from typing import Any

from mpi4py import MPI

from devmat._core import DType
from devmat.errors import InvalidArgumentError

# Unsigned sums have the same bits as signed ones, and may wrap around.
_SUM_TYPES = {"float32": MPI.FLOAT, "float64": MPI.DOUBLE, "int32": MPI.UINT32_T, "int64": MPI.UINT64_T}


class Communicator:
    """Works on its own duplicate of `comm`, with non-blocking calls only, so that a group can time out.

    MPI cannot cancel an exchange that was given up: after a CommunicationError, call comm.Abort().
    """

    def __init__(self, comm: Any) -> None:
        if comm == MPI.COMM_NULL or comm.Is_inter():
            raise InvalidArgumentError("comm must be an intracommunicator, such as MPI.COMM_WORLD")
        self.rank: int = comm.Get_rank()
        self.size: int = comm.Get_size()
        self._given = comm
        self._own: Any = None
        self._request: Any = MPI.REQUEST_NULL
        self._after_duplication: Callable[[], Any] | None = None

    def start_sum(self, data: memoryview, dtype: DType) -> None:
        """Start to sum the bytes in place over all processes, as float32, float64, int32 or int64."""
        self._start(lambda: self._own.Iallreduce(MPI.IN_PLACE, [data, _SUM_TYPES[dtype.name]], MPI.SUM))

    def start_broadcast(self, data: memoryview, root: int) -> None:
        """Start to copy the bytes of process `root` to all others."""
        self._start(lambda: self._own.Ibcast([data, MPI.BYTE], root))

    def poll(self) -> bool:
        """Whether the exchange has ended. It does not wait."""
        if not self._request.Test():
            return False
        if self._after_duplication is None:
            return True
        self._request, self._after_duplication = self._after_duplication(), None
        return False

    def close(self) -> None:
        """Runs once, when the group and all that use it are gone."""
        if self._own is not None and not MPI.Is_finalized() and self._request == MPI.REQUEST_NULL:
            self._own.Free()

    def _start(self, launch: Callable[[], Any]) -> None:
        if self._own is None:
            self._own, self._request = self._given.Idup()
            self._after_duplication = launch
        else:
            self._request = launch()
