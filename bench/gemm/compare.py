#!/usr/bin/env python3
"""Compares devmat's CPU GEMM with OpenBLAS, oneDNN, BLIS, MKL and libxsmm. docs/performance.md describes the method."""

from __future__ import annotations

import argparse
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

import blas_suites
import product_suites
from arena import Arena, read_shapes
from comparison import Comparison
from report import Figure, Row, chart, print_figures

SUITES: dict[str, Callable[[Comparison], Iterator[Figure]]] = {
    "float32": product_suites.float32,
    "random": product_suites.random_sizes,
    "float64": product_suites.float64,
    "plans": product_suites.small_plans,
    "threads": product_suites.threads,
    "blas": blas_suites.routines,
    "numpy": blas_suites.numpy,
    "halves": product_suites.halves,
    "batched": product_suites.batched,
    "avx2": product_suites.forced_avx2,
    "memory": product_suites.memory,
    "packed": product_suites.packed,
    "gelu": product_suites.gelu,
    "busy": product_suites.busy_core,
}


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
    add("--rounds", type=positive, default=15, help="timings of each library at each shape (default: %(default)s)")
    add("--seconds", type=float, default=0.004, help="of each timing (default: %(default)s)")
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
        comparison = Comparison(arena, shapes, options.random, options.seed, options.only)
        figures[threads] = [figure for suite in options.suites for figure in SUITES[suite](comparison)]
        listed[threads] = comparison.listed_rows
    print_figures(figures)
    print("", *(f"- {version}" for version in sorted(versions, key=str.lower)), sep="\n")
    if options.chart:
        options.chart.write_text(chart("float32 GEMM: a plan's speed over the best of five other libraries", listed))


if __name__ == "__main__":
    main()
