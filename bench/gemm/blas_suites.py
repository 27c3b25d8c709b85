"""The suites that reach devmat through libdevmat_blas."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from arena import Entrant, Shape, random_shapes
from comparison import PEERS, Comparison, mean_and_worst
from report import Figure, Row

FRONT = Entrant("devmat-blas")
BLAS = {name: PEERS[name] for name in ("openblas", "blis", "mkl")}


def race_in_both(c: Comparison, what: str, shapes: list[Shape], dtypes: tuple[str, str]) -> Iterator[Figure]:
    rows: list[Row] = []
    for dtype in dtypes:
        rows += c.race(f"{what}, {dtype}", shapes, BLAS, ours=FRONT, dtype=dtype)
    yield from mean_and_worst(f"libdevmat_blas, {what}", rows)


def routines(c: Comparison) -> Iterator[Figure]:
    real, few = ("float32", "float64"), max(c.random_count // 6, 1)
    if c.arena.threads == 1:
        yield from race_in_both(c, "GEMM, sides 2 to 32", random_shapes(c.random_count, c.seed, 2, 32), real)
    yield from race_in_both(c, "GEMM, sides 33 to 1024", random_shapes(few, c.seed, 33, 1024), real)
    squares = [replace(s, n=s.m, trans_b=1 - s.trans_a, routine="syrk") for s in random_shapes(few, c.seed, 16, 1024)]
    yield from race_in_both(c, "SYRK, sides 16 to 1024", squares, real)
    columns = [replace(s, n=1, trans_b=0, routine="gemv") for s in random_shapes(few, c.seed, 16, 4096)]
    yield from race_in_both(c, "GEMV, sides 16 to 4096", columns, real)
    complex_shapes = random_shapes(few, c.seed, 16, 1024)
    yield from race_in_both(c, "complex GEMM, sides 16 to 1024", complex_shapes, ("complex64", "complex128"))


def numpy(c: Comparison) -> Iterator[Figure]:
    """The same NumPy, with and without the library preloaded."""
    library = c.arena.program.resolve().parent.parent / "lib" / "libdevmat_blas.so.1"
    ours, plain = Entrant("numpy", {"LD_PRELOAD": str(library)}), {"plain": Entrant("numpy")}
    shapes = random_shapes(max(c.random_count // 3, 1), c.seed, 8, 1024)
    products = [replace(shape, column_major=0) for shape in shapes]
    rows = [
        r for t in ("float32", "float64") for r in c.race(f"NumPy's a @ b, {t}", products, plain, ours=ours, dtype=t)
    ]
    yield from mean_and_worst("NumPy, a @ b, sides 8 to 1024", rows)
    sides = {"solve": (100, 400, 1000), "svd": (100, 400), "eigh": (100, 400)}
    solvers = [Shape("solver", n, n, n, routine=routine) for routine in sides for n in sides[routine]]
    rows = c.race("NumPy's solvers", solvers, plain, ours=ours, dtype="float64")
    for routine in sides:
        yield from mean_and_worst(f"NumPy, {routine}", [row for row in rows if row.shape.routine == routine])
