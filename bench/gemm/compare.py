#!/usr/bin/env python3
"""Compares devmat's CPU GEMM with OpenBLAS, oneDNN, BLIS and MKL. docs/performance.md describes the method."""

from __future__ import annotations

import argparse
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean

from arena import Arena, Entrant, Shape, random_shapes, read_shapes
from report import Figure, Row, chart, print_figures, print_rows, thread_count

DEVMAT = Entrant("devmat")
PEERS = {name: Entrant(name) for name in ("openblas", "onednn", "onednn-matmul", "blis", "mkl")}


@dataclass
class Comparison:
    """The suites on one number of threads. Each prints its table and yields its figures."""

    arena: Arena
    shapes: Sequence[Shape]
    random: Sequence[Shape]
    only: re.Pattern[str]
    listed_rows: list[Row] = field(default_factory=list)

    def race(
        self,
        title: str,
        shapes: Sequence[Shape],
        others: Mapping[str, Entrant] = PEERS,
        *,
        ours: Entrant = DEVMAT,
        dtype: str | Mapping[str, str] = "float32",
        sustained: bool = False,
    ) -> list[Row]:
        shapes = [shape for shape in shapes if self.only.search(f"{shape.group} {shape}")]
        results = self.arena.race({"ours": ours, **others}, shapes, dtype, sustained=sustained)
        rows = [Row(shape, speeds.pop("ours"), speeds) for shape, speeds in zip(shapes, results, strict=True)]
        print_rows(f"{title}, {thread_count(self.arena.threads)}", rows)
        return rows

    def cubes(self, least_side: int) -> list[Shape]:
        return [shape for shape in self.shapes if min(shape.m, shape.n, shape.k) >= least_side]

    def group(self, name: str) -> list[Shape]:
        return [shape for shape in self.shapes if shape.group == name]

    def peak(self) -> float:
        with self.arena.workers({"ours": DEVMAT}) as workers:
            return max(float(workers["ours"].ask("peak")) for _ in range(self.arena.rounds))

    def float32(self) -> Iterator[Figure]:
        peak = self.peak()
        self.listed_rows = rows = self.race("float32", self.shapes)
        peak = max(peak, self.peak())
        yield from mean("float32, listed shapes", rows, 1.10)
        yield from worst("float32, listed shapes", rows, 0.90)
        large = [row for row in rows if row.shape in self.cubes(1024)]
        yield from worst("float32, 1024³ and up", large, 0.98)
        if large and peak > 0:
            yield Figure("float32, 1024³ and up: least share of the FMA peak", min(r.ours for r in large) / peak, 0.95)
            yield Figure("float32 FMA peak, GFLOP/s", peak)

    def random_sizes(self) -> Iterator[Figure]:
        rows = self.race("float32, random shapes", self.random)
        yield from mean("float32, random shapes", rows, 1.05)
        yield from worst("float32, random shapes", rows)

    def float64(self) -> Iterator[Figure]:
        yield from mean("float64, listed shapes", self.race("float64", self.shapes, dtype="float64"), 1.05)

    def halves(self) -> Iterator[Figure]:
        for dtype in ("bfloat16", "float16"):
            native = dtype == "bfloat16" and has_cpu_flag("avx512_bf16")
            name, other = ("oneDNN", PEERS["onednn-matmul"]) if native else ("our float32", DEVMAT)
            dtypes = {"ours": dtype, name: dtype if native else "float32"}
            rows = self.race(dtype, self.cubes(512), {name: other}, dtype=dtypes)
            yield from worst(f"{dtype}, 512³ and up, to {name}", rows, 1.0 if native else 0.9)

    def batched(self) -> Iterator[Figure]:
        for row in self.race("float32, one batch against a loop", [Shape("batched", 16, 16, 16, batch=1000)]):
            yield Figure("1000 batched 16³ products, to a loop", row.ratio, 1.5)

    def forced_avx2(self) -> Iterator[Figure]:
        if not has_cpu_flag("avx512f"):
            print("\nAVX2 is not forced: this processor has no AVX-512.")
            return
        haswell = {"openblas": Entrant("openblas", {"OPENBLAS_CORETYPE": "Haswell"})}
        rows = self.race("AVX2 forced", self.shapes, haswell, ours=Entrant("devmat", {"DEVMAT_CPU_ISA": "avx2"}))
        yield from mean("AVX2 forced, to OpenBLAS's Haswell kernels", rows, 1.0)

    def memory(self) -> Iterator[Figure]:
        """The layouts that keep the most: a transposed A is packed, and half types keep their sums in float32."""
        most = 0
        for dtype, shape in (("float64", Shape("", 8192, 512, 512, 1, 1)), ("float16", Shape("", 8192, 1024, 768, 1))):
            with self.arena.workers({"ours": DEVMAT}) as workers:
                most = max(most, int(workers["ours"].ask(f"memory {dtype} {shape.words()}")))
        yield Figure("Scratch memory, MiB a thread", most / 2**20 / self.arena.threads, at_most=32)

    def packed(self) -> Iterator[Figure]:
        shapes = self.group("skinny") + self.group("layer")
        rows = self.race("B packed ahead of time", shapes, {"not packed": DEVMAT}, ours=Entrant("devmat-packed"))
        for group in ("skinny", "layer"):
            yield from mean(
                f"B packed ahead, {group} shapes, to not packed", [r for r in rows if r.shape.group == group]
            )

    def gelu(self) -> Iterator[Figure]:
        rows = self.race("With GELU", self.group("layer"), {"without": DEVMAT}, ours=Entrant("devmat-gelu"))
        yield from mean("Linear layer with GELU, to the bare product", rows)

    def busy_core(self) -> Iterator[Figure]:
        """All threads, while another process spins."""
        if self.arena.threads == 1:
            return
        shapes = [Shape("busy", side, side, side) for side in (64, 128, 256, 512)]
        alone = self.race("Nothing else running", shapes, {"openblas": PEERS["openblas"]}, sustained=True)
        with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as hog:
            try:
                rows = self.race("Another process takes a core", shapes, sustained=True)
            finally:
                hog.kill()
        kept = [Row(row.shape, row.ours, {"alone": before.ours}) for row, before in zip(rows, alone, strict=True)]
        yield from worst("A core taken, to our speed without", kept)
        yield from mean("A core taken, to the best peer", rows)


SUITES: dict[str, Callable[[Comparison], Iterator[Figure]]] = {
    "float32": Comparison.float32,
    "random": Comparison.random_sizes,
    "float64": Comparison.float64,
    "halves": Comparison.halves,
    "batched": Comparison.batched,
    "avx2": Comparison.forced_avx2,
    "memory": Comparison.memory,
    "packed": Comparison.packed,
    "gelu": Comparison.gelu,
    "busy": Comparison.busy_core,
}


def mean(what: str, rows: Sequence[Row], target: float | None = None) -> Iterator[Figure]:
    if rows:
        yield Figure(f"{what}: geometric mean", geometric_mean(row.ratio for row in rows), target)


def worst(what: str, rows: Sequence[Row], target: float | None = None) -> Iterator[Figure]:
    if rows:
        yield Figure(f"{what}: worst", min(row.ratio for row in rows), target)


def has_cpu_flag(flag: str) -> bool:
    info = Path("/proc/cpuinfo")
    return info.exists() and flag in info.read_text().split()


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    processors = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--worker", type=Path, required=True, help="the gemm_worker program")
    add("--suites", nargs="+", choices=SUITES, default=list(SUITES), metavar="SUITE", help=f"from: {' '.join(SUITES)}")
    add("--threads", nargs="+", type=positive, default=sorted({1, processors}), help="default: one, and all")
    add("--shapes", type=Path, default=Path(__file__).with_name("shapes.csv"), help="a list like shapes.csv")
    add("--only", type=re.compile, default="", help="a regular expression for groups and shapes, such as skinny|64x64")
    add("--random", type=positive, default=100, help="how many random shapes (default: %(default)s)")
    add("--seed", type=int, default=1, help="of the random shapes (default: %(default)s)")
    add("--rounds", type=positive, default=15, help="turns for each library at each shape (default: %(default)s)")
    add("--seconds", type=float, default=0.004, help="of timing in a turn (default: %(default)s)")
    add("--chart", type=Path, help="write the float32 suite's chart to this SVG file")
    return parser.parse_args()


def main() -> None:
    options = parse_arguments()
    shapes = read_shapes(options.shapes)
    versions: set[str] = set()
    figures: dict[int, list[Figure]] = {}
    listed: dict[int, list[Row]] = {}
    for threads in options.threads:
        arena = Arena(options.worker, threads, options.rounds, options.seconds, versions)
        comparison = Comparison(arena, shapes, random_shapes(options.random, options.seed), options.only)
        figures[threads] = [figure for suite in options.suites for figure in SUITES[suite](comparison)]
        listed[threads] = comparison.listed_rows
    print_figures(figures)
    print("", *(f"- {version}" for version in sorted(versions, key=str.lower)), sep="\n")
    if options.chart:
        options.chart.write_text(chart("float32 GEMM: devmat's speed over the best of four BLAS libraries", listed))


if __name__ == "__main__":
    main()
