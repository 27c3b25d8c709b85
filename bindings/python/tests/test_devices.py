"""Devices, scopes, streams, graphs and threads."""

import asyncio
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import devmat as dm
from support import run_python


def require_nvml(device: dm.Device) -> None:
    try:
        device.get("temperature" if device.is_gpu else "name")
    except dm.UnsupportedError:
        pytest.skip("needs NVML")


def test_names() -> None:
    assert dm.Device("cuda:1") == dm.gpu(1) == "/device:GPU:1" != dm.gpu()
    assert (str(dm.gpu(1)), repr(dm.cpu()), dm.gpu(3).index) == ("gpu:1", "Device('cpu')", 3)
    assert len({dm.gpu(0), dm.Device("gpu"), "gpu:0", dm.cpu()}) == 2
    assert dm.cpu() != "nonsense"
    assert dm.try_gpu(10) == dm.try_gpu(-1) == dm.try_gpu(2**32) == dm.try_gpu(2**80) == dm.cpu()


@pytest.mark.parametrize("text", ["gpu:4294967297", "cuda:-1", "cuda:1x", "cuda:", "", "cpu\0x"])
def test_a_bad_name_is_refused(text: str) -> None:
    with pytest.raises(dm.InvalidArgumentError, match=text[:3] or "''|\"\""):
        dm.zeros(1, device=text)


@pytest.mark.parametrize("index", [-1, 2**32 + 1])
def test_an_index_never_wraps(index: int) -> None:
    with pytest.raises(ValueError, match=str(index)):
        dm.gpu(index)


def test_a_missing_gpu_is_an_error_only_when_used(device: dm.Device) -> None:
    with dm.gpu(99), pytest.raises(dm.NoDeviceError, match=rf"has {dm.num_gpus()} .*devmat\.try_gpu\(\)") as caught:
        dm.ones(1)
    assert caught.value.status == 6
    with pytest.raises(dm.NoDeviceError):
        dm.set_default_device("gpu:99")
    dm.synchronize()
    assert dm.try_all_gpus()[0] == dm.try_gpu() and dm.gpu_diagnosis()


def test_properties_and_limits(device: dm.Device) -> None:
    assert device.name == device.get("name") and 0 < device.free_memory <= device.total_memory
    with pytest.raises(dm.UnsupportedError, match="colour"):
        device.get("colour")
    device.empty_cache()
    live = int(device.get("live_bytes"))
    device.set_memory_limit(live + 2**24)
    try:
        with pytest.raises(MemoryError, match=r"\.set_memory_limit\(\)"):
            dm.empty(2**24, device=device)
    finally:
        device.set_memory_limit(0)
    device.reset_statistics()
    assert device.get("peak_bytes") == live


@pytest.mark.usefixtures("cuda")
def test_gpus_can_be_chosen_and_asked_about(gpu: dm.Device) -> None:
    assert dm.best_device().is_gpu and dm.best_device(2**60) == "cpu"
    assert "." in str(gpu.get("compute_capability"))
    require_nvml(gpu)
    if "test double" in gpu.name:
        code = "import devmat as dm; print(dm.gpu().processes())"
        assert "(4242, 1048576)" in run_python(code, DEVMAT_DOUBLE_USED_MIB="1")


def test_data_moves_only_when_asked(gpu: dm.Device, second_gpu: dm.Device) -> None:
    x, y = dm.ones(2, device=gpu), dm.ones(2, device=second_gpu)
    with pytest.raises(dm.DeviceMismatchError, match=r"gpu:0.*gpu:1.*\.to\(\)"):
        x + y
    with pytest.raises(dm.DeviceMismatchError):
        x + np.ones(2, "float32")
    with pytest.raises(dm.DeviceMismatchError):
        x[dm.tensor([0])]
    assert (x.to("cuda:1") + y).device == second_gpu
    assert x.clone(device=dm.cpu()).device == "cpu"
    y[:] = x * 3
    assert y.tolist() == [3, 3]


def test_the_default_device_and_blocks(gpu: dm.Device) -> None:
    dm.set_default_device(gpu)
    assert dm.ones(1).device == dm.tensor([1]).device == dm.tensor(np.ones(1)).device == gpu
    with dm.cpu():
        with gpu:
            assert dm.rand(1).device == gpu
        on_the_cpu = dm.ones(1)
    assert on_the_cpu.device == dm.tensor(on_the_cpu).device == dm.from_dlpack(np.ones(1)).device == "cpu"


def test_a_block_belongs_to_its_task_and_thread() -> None:
    shared = dm.gpu(7)

    async def task(device: dm.Device) -> list[dm.Device]:
        with shared, device:
            await asyncio.sleep(0)
            inside = dm.default_device()
        await asyncio.sleep(0)
        return [inside, dm.default_device()]

    async def both() -> list[list[dm.Device]]:
        return list(await asyncio.gather(task(dm.gpu(1)), task(dm.gpu(2))))

    assert asyncio.run(both()) == [[dm.gpu(1), dm.cpu()], [dm.gpu(2), dm.cpu()]]
    with ThreadPoolExecutor(1) as pool:
        pool.submit(shared.__enter__).result()
        assert dm.default_device() == "cpu"
    with pytest.raises(dm.StateError):
        shared.__exit__()


def test_strict_mode_finds_read_backs(device: dm.Device) -> None:
    x = dm.ones(1, device=device)
    device.strict = True
    try:
        for read_back in (repr, float, bool):
            with pytest.raises(dm.StateError, match="strict"):
                read_back(x)
        assert device.strict and x.tolist() == [1]
    finally:
        device.strict = False


def test_a_steady_loop_never_waits_or_allocates(gpu: dm.Device) -> None:
    x, log = dm.ones(4, 4, device=gpu), dm.zeros(6, device=gpu)
    for step in range(6):
        if step == 2:
            gpu.reset_statistics()
        x[x > 100] = 1
        log[step] = (x @ x + 1).sum()
    assert [gpu.get(key) for key in ("host_waits", "driver_allocations", "transfers_out")] == [0, 0, 0]
    assert log.tolist() == [80] * 6


def test_a_bad_index_on_a_gpu_is_reported_by_the_next_wait(gpu: dm.Device) -> None:
    dm.ones(2, device=gpu)[dm.tensor([5], device=gpu)]
    with pytest.raises(IndexError, match="5"):
        dm.synchronize()
    assert dm.ones(1, device=gpu).item() == 1


def test_streams_and_events(device: dm.Device) -> None:
    first, second = dm.Stream(device), dm.Stream(device, tf32=True)
    host = dm.empty_pinned(3, peer=device).assign([1, 2, 3])
    with first:
        start = first.record()
        x = host.to(device) * 2
        end = first.record()
    with second:
        second.wait(end)
        host[:] = x + 1
    assert np.asarray(host).tolist() == [3, 5, 7]
    assert start.seconds_until(end) >= 0 and end.query()
    second.synchronize()
    assert second.query() and second.device == device and host.is_pinned == device.is_gpu
    assert dm.Stream.wrap(first.native, device).native == first.native


def test_a_graph_replays_what_it_recorded(device: dm.Device) -> None:
    x = dm.zeros(2, dtype="int64", device=device)
    with dm.Graph(device) as graph:
        x += [1, 2**60 + 1]
        y = x * 2
        with pytest.raises(dm.StateError, match="with graph"):
            x[0].item()
    assert x.tolist() == [0, 0]
    graph.replay()
    graph.replay()
    assert y.tolist() == [4, 2**62 + 4]

    broken = dm.Graph(device)
    with pytest.raises(ZeroDivisionError), broken:
        x += 1 // 0
    with pytest.raises(dm.StateError, match="empty"):
        broken.replay()


def test_eight_threads_multiply_at_once(device: dm.Device) -> None:
    def work(number: int) -> float:
        x = dm.full((40, 40), float(number), device=device)
        return float(sum((x @ x).mean().item() for _ in range(3)))

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(8))) == [3 * 40 * number**2 for number in range(8)]


def test_a_long_call_releases_the_gil() -> None:
    x = dm.ones(512, 512)
    armed, ran = threading.Lock(), threading.Event()
    armed.acquire()

    def run_when_armed() -> None:
        with armed:
            ran.set()

    other = threading.Thread(target=run_when_armed)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # now only a call that lets go of the GIL lets the other thread run
    try:
        other.start()
        armed.release()
        deadline = time.monotonic() + 30
        while not ran.is_set() and time.monotonic() < deadline:
            x @ x
        assert ran.is_set()
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_exit_is_clean_while_a_daemon_thread_works(device: dm.Device) -> None:
    code = f"""
        import threading, time, devmat as dm
        x = dm.asarray(memoryview(bytearray(4 * 300 * 300)).cast("f")).reshape(300, 300).to("{device}")
        def work():
            while True:
                (x + x).sum().item()
        threading.Thread(target=work, daemon=True).start()
        class Slow:
            def __del__(self, sleep=time.sleep):
                sleep(0.1)
        slow = Slow()
        time.sleep(0.05)
        print("done")
    """
    assert run_python(code) == "done"


def test_a_forked_child_can_work(device: dm.Device) -> None:
    require_nvml(device)
    code = f"""
        import os, warnings, devmat as dm
        warnings.simplefilter("ignore", DeprecationWarning)
        dm.set_num_threads(2)
        x = dm.ones(256, 256)
        x @ x, dm.num_gpus()
        if os.fork() == 0:
            print((x @ x)[0, 0].to("{device}").item(), dm.get_num_threads(), flush=True)
            os._exit(0)
        print(os.wait()[1], (x @ x)[0, 0].item())
    """
    assert run_python(code).split() == ["256.0", "2", "0", "256.0"]
