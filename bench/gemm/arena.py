"""Times libraries against each other, each in a process of its own."""

from __future__ import annotations

import csv
import math
import os
import random
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean, geometric_mean, median

# Settings that would change another library's kernels or threads.
OVERRIDES = ("OPENBLAS_", "GOTO_", "BLIS_", "MKL_", "DNNL_", "ONEDNN_", "OMP_", "KMP_", "GOMP_")
ROUNDS_PER_PROCESS = 3


@dataclass(frozen=True)
class Shape:
    group: str
    m: int
    n: int
    k: int
    trans_a: int = 0
    trans_b: int = 0
    column_major: int = 0
    batch: int = 1
    routine: str = "gemm"

    def __str__(self) -> str:
        count = f"{self.batch} of " if self.batch > 1 else ""
        name = f"{self.routine} " if self.routine != "gemm" else ""
        layout = f"{'NT'[self.trans_a]}{'NT'[self.trans_b]}{' col' if self.column_major else ''}"
        return f"{count}{name}{self.m}x{self.n}x{self.k} {layout}"

    def words(self) -> str:
        return (
            f"{self.m} {self.n} {self.k} {self.trans_a} {self.trans_b} {self.batch} {self.column_major} {self.routine}"
        )

    def gflops(self, seconds: float) -> float:
        """As for a real GEMM of these sizes, whatever the routine."""
        return 2e-9 * self.batch * self.m * self.n * self.k / seconds


def read_shapes(path: Path) -> list[Shape]:
    with path.open(newline="") as file:
        numbers = ("m", "n", "k", "trans_a", "trans_b", "column_major")
        rows = [(row["group"], [int(row.get(key, 0)) for key in numbers]) for row in csv.DictReader(file)]
    return [Shape(group, m, n, k, a, b, by_columns) for group, (m, n, k, a, b, by_columns) in rows]


def random_shapes(count: int, seed: int, least: int, most: int) -> list[Shape]:
    """Sizes log-uniform in a range, with every layout equally often."""
    source = random.Random(seed)

    def size() -> int:
        return round(math.exp(source.uniform(math.log(least), math.log(most))))

    return [Shape("random", size(), size(), size(), i % 2, i // 2 % 2, i // 4 % 2) for i in range(count)]


@dataclass(frozen=True)
class Entrant:
    """A library as gemm_worker names it, or "numpy", with the environment to run it in."""

    library: str
    environment: Mapping[str, str] = field(default_factory=dict)
    threads: int | None = None  # if not the arena's


class Worker:
    """A gemm_worker process. It is stopped between requests, so that its spinning threads cannot slow the others."""

    def __init__(self, program: Path, entrant: Entrant, threads: int) -> None:
        environment = {key: value for key, value in os.environ.items() if not key.startswith(OVERRIDES)}
        if (peers := environment.get("DEVMAT_BENCH_PEERS")) and not entrant.library.startswith(("devmat", "numpy")):
            environment["LD_LIBRARY_PATH"] = f"{peers}/lib"  # they may need a newer C++ runtime than the system's
        self.library = entrant.library
        threads = entrant.threads or threads
        script = Path(__file__).with_name("numpy_worker.py")
        command = [sys.executable, str(script)] if entrant.library == "numpy" else [str(program), entrant.library]
        self.process = subprocess.Popen(
            [*command, str(threads)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=environment | dict(entrant.environment),
        )
        if threads == 1 and hasattr(os, "sched_setaffinity"):  # all on one core, since cores can differ
            os.sched_setaffinity(self.process.pid, {max(os.sched_getaffinity(0))})
        self.version = self._reply("loading")

    def ask(self, request: str) -> str:
        assert self.process.stdin
        self.process.send_signal(signal.SIGCONT)
        print(request, file=self.process.stdin, flush=True)
        return self._reply(request)

    def close(self) -> None:
        self.process.kill()
        self.process.communicate()

    def _reply(self, request: str) -> str:
        assert self.process.stdout
        reply: str = self.process.stdout.readline().strip()
        if not reply or reply.startswith("error"):
            self.close()
            raise SystemExit(f"{self.library}: {request}: {reply or 'the process died'}")
        self.process.send_signal(signal.SIGSTOP)
        return reply


@dataclass
class Arena:
    program: Path
    threads: int
    rounds: int
    seconds: float  # of timing, for each library in each round
    versions: set[str] = field(default_factory=set)

    @contextmanager
    def workers(self, entrants: Mapping[str, Entrant]) -> Iterator[dict[str, Worker]]:
        with ExitStack() as stack:
            started = {
                name: stack.enter_context(closing(Worker(self.program, entrant, self.threads)))
                for name, entrant in entrants.items()
            }
            self.versions |= {worker.version for worker in started.values()}
            yield started

    def race(
        self,
        entrants: Mapping[str, Entrant],
        shapes: Sequence[Shape],
        dtype: str | Mapping[str, str],
        *,
        sustained: bool = False,
    ) -> list[dict[str, float]]:
        """Each library's GFLOP/s at each shape: from its median call, or if `sustained` from all in longer rounds."""
        times: list[dict[str, list[float]]] = [{} for _ in shapes]
        names = list(entrants)
        seconds = self.seconds * (5 if sustained else 1)
        # Where a process's pages fall in the caches moves its speed by several percent, so each gets only a few rounds.
        for first in range(0, self.rounds if shapes else 0, ROUNDS_PER_PROCESS):
            with self.workers(entrants) as workers:
                for shape, samples in zip(shapes, times, strict=True):
                    for index in range(first, min(first + ROUNDS_PER_PROCESS, self.rounds)):
                        for name in names[index % len(names) :] + names[: index % len(names)]:
                            own_dtype = dtype if isinstance(dtype, str) else dtype[name]
                            reply = workers[name].ask(f"time {own_dtype} {shape.words()} {seconds}")
                            if reply != "none":
                                samples.setdefault(name, []).append(float(reply.split()[sustained]))
        return [
            {name: shape.gflops(time) for name, time in (mean_times if sustained else typical_times)(samples).items()}
            for shape, samples in zip(shapes, times, strict=True)
        ]


def mean_times(times: Mapping[str, Sequence[float]]) -> dict[str, float]:
    return {name: fmean(own) for name, own in times.items()}


def typical_times(times: Mapping[str, Sequence[float]]) -> dict[str, float]:
    """A shared machine's speed drifts, so libraries are compared within a round, then scaled to the fastest round."""
    levels = [geometric_mean(one_round) for one_round in zip(*times.values(), strict=True)]
    return {
        name: min(levels) * median(time / level for time, level in zip(own, levels, strict=True))
        for name, own in times.items()
    }
