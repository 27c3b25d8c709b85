"""Times devmat's tensor operations on the CPU beside NumPy and PyTorch, in one process.

All three read the same memory, and every call makes a new result and frees it.
"""

import argparse
import math
import operator
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import torch

import devmat as dm

Array = np.ndarray[Any, Any]
Call = Callable[[], object]
Case = tuple[str, Call, Call, Call]  # a name, then devmat's call, NumPy's and PyTorch's

ROUND_SECONDS = 0.02
NAP_SECONDS = 0.005


def numpy_softmax(x: Array) -> Array:
    shares: Array = x - x.max(axis=-1, keepdims=True)
    np.exp(shares, out=shares)
    shares /= shares.sum(axis=-1, keepdims=True)
    return shares


def cases(x: Array, y: Array) -> Iterator[Case]:
    """`x` and `y` are vectors of positive numbers, whose size is a multiple of 1000."""
    size, side = x.size, math.isqrt(x.size)
    random = np.random.default_rng(1)

    def case(name: str, call: Callable[..., object], *arrays: Array, **others: Callable[..., object]) -> Case:
        """`call` is given a library and the arrays. `numpy` and `torch` replace it for those."""
        forms = ((dm, dm.from_dlpack), (np, np.asarray), (torch, torch.from_numpy))
        ours, numpys, torchs = (
            partial(others.get(library.__name__, call), library, *map(wrap, arrays)) for library, wrap in forms
        )
        return name, ours, numpys, torchs

    def function(name: str, *arrays: Array, label: str = "", **others: Callable[..., object]) -> Case:
        return case(label or name, lambda library, *all_: getattr(library, name)(*all_), *arrays, **others)

    def along(name: str, length: int, axis: int) -> Case:
        label = f"{name}, {'rows of' if axis else 'down'} {length}{'' if axis else ' columns'}"
        return case(label, lambda library, a: getattr(library, name)(a, axis), x.reshape(-1, length))

    signed = (x - 2) * 5
    square = x[: side * side].reshape(side, side)
    yield function("add", x, y)
    yield from (function(name, x) for name in ("exp", "log", "tanh"))
    yield from (
        function(name, signed) for name in ("sin", "cos", "floor", "ceil", "round", "sign", "isnan", "isfinite")
    )
    yield case("clip", lambda library, a: library.clip(a, 1, 3), x)
    yield from (function(name, signed, y) for name in ("floor_divide", "remainder"))
    whole = random.integers(-(10**6), 10**6, size)
    yield case("floor_divide, int64 by 7", lambda _, a: a // 7, whole)
    yield from (function(name, x) for name in ("sum", "max", "argmax", "var", "std"))
    yield function("prod", 1 + (x - x.mean()) / 1000)
    yield function("norm", x, numpy=lambda _, a: np.linalg.norm(a))
    yield case("cumsum", lambda library, a: library.cumsum(a, 0), x)
    yield from (along("sum", 10, 1), along("sum", 1000, 1), along("sum", 100, 0), along("argmax", 10, 1))
    yield from (along("var", 100, 0), along("cumsum", 100, 0))
    for label, rows in (("softmax", x), ("softmax, rows of 1000", x.reshape(-1, 1000))):
        yield case(label, lambda library, a: library.softmax(a, -1), rows, numpy=lambda _, a: numpy_softmax(a))
    yield from (function(name, signed) for name in ("sort", "argsort"))
    yield case(
        "top 10", lambda _, a: a.top_k(10), x, numpy=lambda _, a: a.argpartition(-10), torch=lambda _, a: a.topk(10)
    )

    indices = random.integers(0, size, size)
    yield case("`x[mask]`", lambda _, a, mask: a[mask], x, y > 2)
    yield case("`x[indices]`", lambda _, a, index: a[index], x, indices)
    yield case("`x[indices] = y`", lambda _, *all_: operator.setitem(*all_), x.copy(), indices, y)
    yield case("`x[indices] = 1`", lambda _, a, index: operator.setitem(a, index, 1), x.copy(), indices)
    adders: dict[str, Any] = {
        "numpy": lambda _, *all_: np.add.at(*all_),
        "torch": lambda _, a, *rest: a.index_add_(0, *rest),
    }
    yield function("add_rows", x.copy(), indices, y, **adders)
    rows = y.reshape(-1, 100)
    yield function(
        "add_rows", rows[:16].copy(), indices[: len(rows)] % 16, rows, label="add_rows, rows of 100", **adders
    )

    parts = list(x.reshape(-1, 100))
    yield (
        "a list of arrays of 100",
        lambda: dm.tensor(parts),
        lambda: np.array(parts),
        lambda: torch.from_numpy(np.array(parts)),
    )

    dtype = str(x.dtype)
    yield case("linspace", lambda library: library.linspace(0, 1, size, dtype=getattr(library, dtype)))
    yield function("dot", x, y)
    yield function("outer", x[:side], y[:side])
    yield function("diag", x[:side])
    yield from (function(name, square) for name in ("trace", "tril", "triu"))
    yield function("allclose", x, x * (1 + 1e-6))


def wait_until_idle() -> None:
    """Each library's threads spin for a while after its last call, and would slow the next library down."""
    for _ in range(200):
        before = time.process_time()
        time.sleep(NAP_SECONDS)
        if time.process_time() - before < NAP_SECONDS / 10:
            return


def seconds_per_call(call: Call) -> float:
    wait_until_idle()
    start = time.perf_counter()
    call()
    if (first := time.perf_counter() - start) > 5 * ROUND_SECONDS:
        return first  # too long for a warm-up to matter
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
        for name, *calls in cases(x, y):
            if not any(part in name for part in options.only):
                continue
            # The three take turns, so that a slow spell of the machine falls on all of them.
            rounds = [[seconds_per_call(call) for call in calls] for _ in range(options.rounds)]
            ours, *theirs = (1e6 * statistics.median(column) for column in zip(*rounds, strict=True))
            times = " | ".join(f"{value:,.1f}" for value in (ours, *theirs))
            print(f"| {name} | {size:,} | {times} | {min(theirs) / ours:.2f} |", flush=True)


if __name__ == "__main__":
    main()
