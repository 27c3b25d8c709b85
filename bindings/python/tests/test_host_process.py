"""Living in a process with forks, daemon threads and other libraries' OpenMP."""

import json
import os

import pytest

from support import run_python

FORKS = """
    import json, multiprocessing
    import devmat as dm

    def draw(seed=None):
        if seed is not None:
            dm.manual_seed(seed)
        tensors = dm.rand(4), dm.randn(4), dm.nn.Dropout().forward(dm.ones(1, 64)), dm.nn.Linear(2, 2).weight
        return [str(tensor.tolist()) for tensor in tensors]

    def in_child(seed=None):
        with multiprocessing.get_context("fork").Pool(1) as pool:
            return pool.apply(draw, (seed,))

    runs = []
    for seed in (None, 1, 1):
        if seed:
            dm.manual_seed(seed)
        runs.append([in_child(), in_child(), in_child(), draw()])
    print(json.dumps([*runs, in_child(5), draw(5)]))
"""


def test_forked_workers_draw_their_own_numbers() -> None:
    unseeded, seeded, again, reseeded_child, reseeded_parent = json.loads(run_python(FORKS, PYTHONWARNINGS="ignore"))
    for run in (unseeded, seeded):
        assert [len(set(draws)) for draws in zip(*run, strict=True)] == [4] * 4
    assert seeded == again and reseeded_child == reseeded_parent


@pytest.mark.parametrize(
    "work",
    [
        "fit((x, x), on_step=linger)",
        "fit(lambda: [linger()])",
        "fit((x, x), on_epoch=lambda _: x[[Lingering()]])",
        "dm.from_dlpack(Lingering())",
        "dm.Group('cpu', Lingering())",
    ],
)
def test_the_interpreter_exits_cleanly_around_a_daemon_thread(work: str) -> None:
    code = f"""
        import functools, threading, time
        import devmat as dm

        inside = threading.Event()
        def linger(*arguments):
            inside.set()
            while True:
                time.sleep(0.001)

        class Lingering:
            rank, size = 0, 2
            __dlpack__ = __dlpack_device__ = start_sum = start_broadcast = linger
            __array_interface__ = __cuda_array_interface__ = property(linger)

        class SlowToEnd:
            def __del__(self, sleep=time.sleep):
                sleep(0.1)

        x = dm.ones(4, 2)
        fit = functools.partial(dm.Trainer(9).fit, dm.nn.Linear(2, 2), optimizer=dm.optim.SGD(), loss="mse")
        threading.Thread(target=lambda: {work}, daemon=True).start()
        print(inside.wait(60))
        dm.keeps_finalisation_going = SlowToEnd()
    """
    assert run_python(code) == "True"


def test_all_cores_are_used_after_openmp_has_bound_the_main_thread() -> None:
    pytest.importorskip("torch")
    report = """
        import devmat as dm
        dm.set_num_threads(2)
        dm.ones(600, 600) @ dm.ones(600, 600)
        dm.set_num_threads(0)
        ours = [int(t) for t in os.listdir("/proc/self/task") if "devmat" in open(f"/proc/self/task/{t}/comm").read()]
        print(dm.get_num_threads(), [sorted(os.sched_getaffinity(thread)) for thread in ours])
    """
    start = "\n        import os; os.environ.pop('OMP_NUM_THREADS', None)"
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("needs two cores")
    bind = "; os.environ['OMP_PROC_BIND'] = 'true'; import torch; torch.ones(999, 999).exp()"
    assert run_python(start + bind + report) == run_python(start + report)
