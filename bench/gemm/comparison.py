"""What the suites share."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import geometric_mean

from arena import Arena, Entrant, Shape
from report import Figure, Row, print_rows, thread_count

DEVMAT = Entrant("devmat")
PLAN = Entrant("devmat-plan")
PEERS = {name: Entrant(name) for name in ("openblas", "onednn", "onednn-matmul", "blis", "mkl", "libxsmm")}


@dataclass
class Comparison:
    """Races on one number of threads. Each prints its table."""

    arena: Arena
    shapes: Sequence[Shape]
    random_count: int
    seed: int
    only: re.Pattern[str]
    listed_rows: list[Row] = field(default_factory=list)

    def race(
        self,
        title: str,
        shapes: Sequence[Shape],
        others: Mapping[str, Entrant] = PEERS,
        *,
        ours: Entrant = DEVMAT,
        variants: Mapping[str, Entrant] | None = None,
        dtype: str | Mapping[str, str] = "float32",
        sustained: bool = False,
    ) -> list[Row]:
        shapes = [shape for shape in shapes if self.only.search(f"{shape.group} {shape}")]
        results = self.arena.race({"ours": ours, **(variants or {}), **others}, shapes, dtype, sustained=sustained)
        rows = []
        for shape, speeds in zip(shapes, results, strict=True):
            own, also = speeds.pop("ours"), {name: speeds.pop(name) for name in variants or {}}
            if speeds:
                rows.append(Row(shape, own, speeds, also))
        print_rows(f"{title}, {thread_count(self.arena.threads)}", rows)
        return rows

    def cubes(self, least_side: int) -> list[Shape]:
        return [shape for shape in self.shapes if min(shape.m, shape.n, shape.k) >= least_side]

    def group(self, name: str) -> list[Shape]:
        return [shape for shape in self.shapes if shape.group == name]


def as_variant(name: str, rows: Sequence[Row], without: str = "") -> list[Row]:
    return [
        Row(row.shape, row.variants[name], {peer: speed for peer, speed in row.others.items() if peer != without})
        for row in rows
    ]


def mean(what: str, rows: Sequence[Row]) -> Iterator[Figure]:
    if rows:
        yield Figure(f"{what}: geometric mean", geometric_mean(row.ratio for row in rows))


def worst(what: str, rows: Sequence[Row]) -> Iterator[Figure]:
    if rows:
        yield Figure(f"{what}: worst", min(row.ratio for row in rows))


def mean_and_worst(what: str, rows: Sequence[Row]) -> Iterator[Figure]:
    yield from mean(what, rows)
    yield from worst(what, rows)
