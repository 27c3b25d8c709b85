"""Collectives: between GPUs, through a communicator in Python, and under a real mpirun."""

import importlib.util
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import devmat as dm


@pytest.mark.parametrize("nccl", [True, False])
def test_two_gpus_sum_and_broadcast(gpu: dm.Device, second_gpu: dm.Device, nccl: bool) -> None:
    tensors = [dm.tensor([1.0, 2.0], device=gpu), dm.tensor([10.0, 20.0], device=second_gpu)]
    with dm.Group(["gpu:0", second_gpu], nccl=nccl) as group, dm.Stream(gpu):
        assert (group.rank, group.size, group.devices) == (0, 2, [gpu, second_gpu])
        assert nccl or group.transport == "copies"
        group.all_reduce(tensors)
        assert [tensor.tolist() for tensor in tensors] == [[11, 22]] * 2
        tensors[1] += 1
        group.broadcast(tensors, root=1)
    assert tensors[0].tolist() == [12, 23]
    with pytest.raises(dm.StateError, match="closed"):
        group.all_reduce(tensors)


def test_a_communicators_exception_is_reported() -> None:
    class Broken:
        rank, size = 0, 2

        def start_sum(self, *arguments: object) -> None:
            raise ConnectionResetError("the cable is out")

        start_broadcast = start_sum

    with pytest.raises(dm.CommunicationError, match="the cable is out"):
        dm.Group(comm=Broken())


def test_two_processes_under_mpi(device: dm.Device) -> None:
    mpirun = shutil.which("mpirun")
    if mpirun is None or importlib.util.find_spec("mpi4py") is None:
        pytest.skip("needs mpirun and mpi4py")
    if device.is_gpu and dm.num_gpus() < 2:
        pytest.skip("needs two GPUs")
    tests = Path(__file__).parent
    launcher = tests.parents[2] / "tests/dist/mpi/run.sh"
    command = [mpirun, "--timeout", "100", "-n", "2", sys.executable, "-m", "mpi4py", str(tests / "mpi_ranks.py")]
    result = subprocess.run([launcher, *command], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout.count(f"passed on {'gpu' if dm.num_gpus() else 'cpu'}") == 2
