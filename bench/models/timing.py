"""Contenders take turns, so that a slow spell of the machine falls on all of them."""

import statistics
import time
from collections.abc import Callable, Sequence

ROUND_SECONDS = 0.05
NAP_SECONDS = 0.02  # a library's threads spin for a while after its last call


def wait_until_idle() -> None:
    for _ in range(50):
        before = time.process_time()
        time.sleep(NAP_SECONDS)
        if time.process_time() - before < NAP_SECONDS / 10:
            return


def seconds_per_call(call: Callable[[], object]) -> float:
    wait_until_idle()
    calls, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < ROUND_SECONDS:
        call()
        calls += 1
    return elapsed / calls


def median_seconds(calls: Sequence[Callable[[], object]], rounds: int) -> list[float]:
    for call in calls:
        call()
    times = [[seconds_per_call(call) for call in calls] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def heading(*columns: str) -> None:
    print()
    row(*columns)
    print("|---|" + "--:|" * (len(columns) - 1))


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
