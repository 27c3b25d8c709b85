"""What a call costs from Python, beside NumPy and PyTorch in the same run. docs/python.md has the figures."""

import importlib.util
import subprocess
import sys
import timeit
from typing import Any

import numpy as np

import devmat as dm

ROUNDS = 9
CALLS = {
    "2x3 add": "a + a",
    "2x3 add in place": "a.__iadd__(zero)",
    "2x3 times a number": "a * 2.0",
    "4x4 @": "m @ m",
    "row of 4x4": "m[1]",
    "sum of 4x4": "m.sum()",
}


def import_seconds(module: str, rounds: int) -> float:
    code = f"import time; start = time.perf_counter(); import {module}; print(time.perf_counter() - start)"
    return min(float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(rounds))


def call_seconds(statement: str, libraries: dict[str, Any]) -> dict[str, float]:
    """The best of several rounds, in which the libraries take turns."""
    count = 20_000
    timers = {}
    for name, convert in libraries.items():
        arrays = {"a": np.ones((2, 3)), "zero": np.zeros((2, 3)), "m": np.eye(4)}
        timers[name] = timeit.Timer(statement, globals={k: convert(v.astype("float32")) for k, v in arrays.items()})
    rounds = [{name: timer.timeit(count) / count for name, timer in timers.items()} for _ in range(ROUNDS)]
    return {name: min(times[name] for times in rounds) for name in libraries}


def report(title: str, seconds: dict[str, float], unit: str, scale: float) -> None:
    ours, *peers = seconds.values()
    times = " | ".join(f"{value * scale:.3g} {unit}" for value in seconds.values())
    print(f"| {title} | {times} | {ours / min(peers):.2f} |")


def main() -> None:
    libraries: dict[str, Any] = {"devmat": dm.tensor, "numpy": np.array}
    if importlib.util.find_spec("torch"):
        import torch

        libraries["torch"] = torch.tensor
    print(dm.cpu().name, "with", ", ".join(f"{name} {sys.modules[name].__version__}" for name in libraries))
    print("| |", " | ".join(libraries), "| Ratio to the faster peer |")
    report("import", {name: import_seconds(name, 2 if name == "torch" else ROUNDS) for name in libraries}, "ms", 1e3)
    for title, statement in CALLS.items():
        report(title, call_seconds(statement, libraries), "µs", 1e6)


if __name__ == "__main__":
    main()
