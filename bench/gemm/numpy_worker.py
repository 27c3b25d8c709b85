"""NumPy in a process of its own, as gemm_worker is for a library: numpy_worker.py THREADS."""

import os
import sys
import time
from collections.abc import Callable
from functools import lru_cache
from statistics import fmean, median

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["DEVMAT_NUM_THREADS"] = sys.argv[1]

import numpy as np


@lru_cache(maxsize=1)
def prepare(dtype: str, m: int, n: int, k: int, trans_a: int, trans_b: int, routine: str) -> Callable[[], object]:
    random = np.random.default_rng(1)
    a = random.standard_normal((m, k)).astype(dtype, order="F" if trans_a else "C")
    b = random.standard_normal((k, n)).astype(dtype, order="F" if trans_b else "C")
    calls: dict[str, Callable[[], object]] = {
        "gemm": lambda: a @ b,
        "gemv": lambda: a @ b[:, 0],
        "syrk": lambda: a @ a.T,
        "solve": lambda: np.linalg.solve(a, b),
        "svd": lambda: np.linalg.svd(a),
        "eigh": lambda: np.linalg.eigh(a),
    }
    return calls[routine]


def sample(call: Callable[[], object], budget: float) -> list[float]:
    times: list[float] = []
    end = time.perf_counter() + budget
    while not times or time.perf_counter() < end:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return times


def main() -> None:
    blas = np.show_config("dicts")["Build Dependencies"]["blas"]
    print(f"NumPy {np.__version__} with {blas['name']} {blas['version']}", flush=True)
    for line in sys.stdin:
        _, dtype, m, n, k, trans_a, trans_b, _, _, routine, budget = line.split()
        call = prepare(dtype, int(m), int(n), int(k), int(trans_a), int(trans_b), routine)
        times = sample(call, max(float(budget) / 4, 3e-3))
        if times[-1] < 0.02:  # a long call needs no warming up
            times = sample(call, float(budget))
        print(median(times), fmean(times), flush=True)


if __name__ == "__main__":
    main()
