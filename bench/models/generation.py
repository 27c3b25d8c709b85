"""examples/generate.py beside llama.cpp, each in its own process, on the same files."""

import json
import statistics
import subprocess
import sys
import time
from argparse import Namespace
from contextlib import ExitStack
from pathlib import Path

import model_files
from timing import NAP_SECONDS, heading, median_seconds, row

import devmat as dm

ENGINES = ("devmat", "llama.cpp", "llama.cpp-flash")
Results = list[dict[str, float]]


def race(path: Path, prompt: int, new: int, options: Namespace) -> dict[int, list[Results]]:
    """Each engine's rounds, for each thread count."""
    with ExitStack() as stack:
        command = [sys.executable, str(Path(__file__).with_name("worker.py"))]
        workers = [
            stack.enter_context(
                subprocess.Popen(
                    [*command, engine, path, str(prompt), str(new)],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    bufsize=0,
                )
            )
            for engine in ENGINES
        ]

        def ask(worker: "subprocess.Popen[bytes]", threads: int) -> dict[str, float]:
            assert worker.stdin and worker.stdout
            time.sleep(NAP_SECONDS)
            worker.stdin.write(b"%d\n" % threads)
            result: dict[str, float] = json.loads(worker.stdout.readline())
            return result

        for worker in workers:
            ask(worker, max(options.threads))
        rounds = {n: [[ask(worker, n) for worker in workers] for _ in range(options.rounds)] for n in options.threads}
    return {n: [list(column) for column in zip(*table, strict=True)] for n, table in rounds.items()}


def ours_and_best(engines: list[Results], key: str) -> tuple[float, float]:
    ours, *theirs = (statistics.median(result[key] for result in results) for results in engines)
    return ours, (min if key == "peak_bytes" else max)(theirs)


def speeds(engines: list[Results], phase: str) -> list[str]:
    ours, theirs = ours_and_best(engines, f"{phase}_tokens_per_second")
    return [f"{ours:.0f}", f"{theirs:.0f}", f"{ours / theirs:.2f}"]


def memory(engines: list[Results]) -> list[str]:
    return [f"{peak / 1e6:.0f}" for peak in ours_and_best(engines, "peak_bytes")]


def smollm(options: Namespace) -> None:
    paths = {name: model_files.smollm(name) for name in options.formats}
    heading(
        "SmolLM2",
        "Threads",
        "Prompt, tokens/s",
        "llama.cpp",
        "Ratio",
        "Decoding, tokens/s",
        "llama.cpp",
        "Ratio",
        "Peak, MB",
        "llama.cpp",
    )
    for name, path in paths.items():
        for threads, engines in race(path, 128, 32, options).items():
            row(name, threads, *speeds(engines, "prompt"), *speeds(engines, "decode"), *memory(engines))


def read_bandwidth(threads: int, rounds: int) -> float:
    """The faster of a sum and a product of one row, over 400 MB of float32."""
    dm.set_num_threads(threads)
    x = dm.rand(25_000, 4096)
    return x.nbytes / min(median_seconds([x.sum, lambda: x @ x[0]], rounds))


def large(options: Namespace) -> None:
    paths = {f"{size} {name}": model_files.large(size, name) for size in options.sizes for name in options.formats}
    bandwidth = {threads: read_bandwidth(threads, options.rounds) for threads in options.threads}
    print("\nReading memory: " + ", ".join(f"{speed / 1e9:.1f} GB/s on {n}" for n, speed in bandwidth.items()))
    heading(
        "Layers of",
        "Threads",
        "Prompt, ratio",
        "Decoding, GB/s",
        "llama.cpp",
        "Ratio",
        "Of the bandwidth",
        "Peak, MB",
        "llama.cpp",
    )
    for name, path in paths.items():
        for threads, engines in race(path, options.large_prompt, 8, options).items():
            ours, theirs = (speed * path.stat().st_size for speed in ours_and_best(engines, "decode_tokens_per_second"))
            rates = [
                f"{ours / 1e9:.1f}",
                f"{theirs / 1e9:.1f}",
                f"{ours / theirs:.2f}",
                f"{ours / bandwidth[threads]:.0%}",
            ]
            row(name, threads, speeds(engines, "prompt")[-1], *rates, *memory(engines))
