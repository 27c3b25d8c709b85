"""Times devmat's tensor operations on the CPU beside NumPy and PyTorch, in one process.

All three read the same memory, and every call makes a new result and frees it.
"""

import argparse
import math
import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch

import devmat as dm

Array = np.ndarray[Any, Any]
Call = Callable[[], object]
Case = tuple[str, Call, Call | None, Call]  # a name, then devmat's call, NumPy's and PyTorch's

ROUND_SECONDS = 0.02
NAP_SECONDS = 0.005


def numpy_softmax(x: Array) -> Array:
    shares: Array = x - x.max(axis=-1, keepdims=True)
    np.exp(shares, out=shares)
    shares /= shares.sum(axis=-1, keepdims=True)
    return shares


def cases(x: Array, y: Array, everything: bool) -> Iterator[Case]:
    """`x` and `y` are vectors of positive numbers, whose size is a multiple of 1000."""
    a, b = dm.from_dlpack(x), dm.from_dlpack(y)
    p, q = torch.from_numpy(x), torch.from_numpy(y)

    def function(name: str) -> Case:
        ours, numpys, torchs = (getattr(library, name) for library in (dm, np, torch))
        return name, lambda: ours(a), lambda: numpys(x), lambda: torchs(p)

    def method(name: str) -> Case:
        return name, getattr(a, name), getattr(x, name), getattr(p, name)

    def softmax(length: int) -> Case:
        ours, numpys, torchs = a.reshape((-1, length)), x.reshape((-1, length)), p.reshape((-1, length))
        name = "softmax" if length == x.size else f"softmax, rows of {length}"
        return name, lambda: dm.softmax(ours), lambda: numpy_softmax(numpys), lambda: torchs.softmax(1)

    def along(name: str, length: int, axis: int) -> Case:
        ours, numpys, torchs = (getattr(vector.reshape((-1, length)), name) for vector in (a, x, p))
        return f"{name}, axis {axis} of (n, {length})", lambda: ours(axis), lambda: numpys(axis), lambda: torchs(axis)

    yield "add", lambda: a + b, lambda: x + y, lambda: p + q
    yield function("exp")
    yield method("sum")
    yield "norm", lambda: dm.norm(a), lambda: np.linalg.norm(x), lambda: torch.linalg.vector_norm(p)
    yield from map(softmax, (x.size, 1000))
    if not everything:
        return
    yield softmax(10)
    yield "add a scalar", lambda: a + 2, lambda: x + 2, lambda: p + 2
    yield from map(function, ("log", "tanh"))
    yield "gelu", lambda: dm.gelu(a), None, lambda: torch.nn.functional.gelu(p)
    yield from map(method, ("max", "argmax"))
    yield from (along("sum", length, axis) for length in (10, 1000) for axis in (0, 1))
    yield along("argmax", 10, 1)
    yield "top 10", lambda: dm.top_k(a, 10), lambda: np.argpartition(x, -10), lambda: p.topk(10)


def wait_until_idle() -> None:
    """Each library's threads spin for a while after its last call, and would slow the next library down."""
    for _ in range(200):
        before = time.process_time()
        time.sleep(NAP_SECONDS)
        if time.process_time() - before < NAP_SECONDS / 10:
            return


def seconds_per_call(call: Call) -> float:
    wait_until_idle()
    call()
    calls, batch = 0, 1
    start = time.perf_counter()
    while (elapsed := time.perf_counter() - start) < ROUND_SECONDS:
        for _ in range(batch):
            call()
        calls += batch
        batch = 1 + calls // 4
    return elapsed / calls


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="more operations and layouts")
    parser.add_argument("--dtype", choices=("float32", "float64"), default="float32")
    parser.add_argument("--only", nargs="+", default=[""], help="the cases whose names contain one of these")
    parser.add_argument("--thousands", type=int, nargs="+", default=[10, 10_000], help="the sizes")
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()

    print(f"NumPy {np.__version__}, PyTorch {torch.__version__}, {torch.get_num_threads()} threads, {options.dtype}\n")
    print("| Operation | Elements | devmat, µs | NumPy, µs | PyTorch, µs | Speed against the faster |")
    print("|---|--:|--:|--:|--:|--:|")
    for size in (1000 * thousands for thousands in options.thousands):
        x, y = np.random.default_rng(0).uniform(0.1, 4, (2, size)).astype(options.dtype)
        for name, *calls in cases(x, y, options.all):
            if not any(part in name for part in options.only):
                continue
            # The three take turns, so that a slow spell of the machine falls on all of them.
            rounds = [[seconds_per_call(call) if call else math.inf for call in calls] for _ in range(options.rounds)]
            ours, *theirs = (1e6 * statistics.median(column) for column in zip(*rounds, strict=True))
            times = " | ".join(f"{value:,.1f}" if value < math.inf else "-" for value in (ours, *theirs))
            print(f"| {name} | {size:,} | {times} | {min(theirs) / ours:.2f} |", flush=True)


if __name__ == "__main__":
    main()
