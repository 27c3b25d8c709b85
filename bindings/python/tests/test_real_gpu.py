"""The exchange with PyTorch and CuPy, which need a real card. `./dev gpu-check` runs it."""

from typing import Any

import pytest

import devmat as dm

SIZE = 4096  # a product of this size is still running when the other library looks


@pytest.fixture
def card(cuda: dm.Device) -> dm.Device:
    if "test double" in cuda.name:
        pytest.skip("needs a real card")
    return cuda


@pytest.fixture
def torch(card: dm.Device) -> Any:
    module = pytest.importorskip("torch")
    if not module.cuda.is_available():
        pytest.skip("this PyTorch has no CUDA")
    return module


def queued_product(card: dm.Device) -> dm.Tensor:
    with dm.Stream(card):
        return dm.ones(SIZE, SIZE, device=card) @ dm.ones(SIZE, SIZE, device=card)


def test_pytorch_reads_our_pending_work(card: dm.Device, torch: Any) -> None:
    for stream in (torch.cuda.default_stream(), torch.cuda.Stream()):
        with torch.cuda.stream(stream):
            ours = queued_product(card)
            theirs = torch.from_dlpack(ours)
            assert theirs.data_ptr() == ours.data_ptr() and theirs.min().item() == SIZE


def test_we_read_pytorchs_pending_work(card: dm.Device, torch: Any) -> None:
    with torch.cuda.stream(torch.cuda.Stream()), dm.Stream(card):
        ones = torch.ones(SIZE, SIZE, device="cuda")
        theirs = (ones @ ones).T
        ours = dm.from_dlpack(theirs)
        assert (ours.device, ours.data_ptr(), ours.min().item()) == (card, theirs.data_ptr(), SIZE)


def test_cupy_exchanges_both_ways(card: dm.Device) -> None:
    cupy = pytest.importorskip("cupy")
    for convert in (cupy.from_dlpack, cupy.asarray):
        ours = queued_product(card)
        theirs = convert(ours)
        assert theirs.data.ptr == ours.data_ptr() and float(theirs.min()) == SIZE
    with cupy.cuda.Stream(non_blocking=True):
        ones = cupy.ones((SIZE, SIZE), "float32")
        theirs = ones @ ones
        ours = dm.from_dlpack(theirs)
    assert ours.data_ptr() == theirs.data.ptr and ours.min().item() == SIZE
