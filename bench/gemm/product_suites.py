"""The suites that call devmat's own interface."""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from arena import Entrant, Shape, random_shapes
from comparison import DEVMAT, PEERS, PLAN, Comparison, as_variant, mean, mean_and_worst, worst
from report import Figure, Row

GEMM = {"devmat_gemm": DEVMAT}
# Work that is hard to share among threads.
HARD_TO_SHARE = {
    "A row times a matrix in L2": [(1, 256, 256, 0, 0), (1, 768, 128, 0, 0), (1, 200, 500, 0, 1), (1, 512, 96, 0, 1)],
    "A short K with a wide C": [(64, 4096, 8, 0, 0), (300, 3000, 4, 0, 1), (20, 6000, 16, 0, 0), (900, 2000, 12, 1, 0)],
    "A small C with a long K": [(16, 16, 8192, 0, 0), (8, 30, 4000, 0, 1), (32, 32, 30000, 1, 0), (40, 20, 2000, 0, 0)],
}


def has_cpu_flag(flag: str) -> bool:
    info = Path("/proc/cpuinfo")
    return info.exists() and flag in info.read_text().split()


def fma_peak(c: Comparison) -> float:
    with c.arena.workers({"ours": DEVMAT}) as workers:
        return max(float(workers["ours"].ask("peak")) for _ in range(c.arena.rounds))


def float32(c: Comparison) -> Iterator[Figure]:
    peak = fma_peak(c)
    c.listed_rows = rows = c.race("float32, as plans", c.shapes, ours=PLAN, variants=GEMM)
    peak = max(peak, fma_peak(c))
    yield from mean_and_worst("float32, listed shapes, plans", rows)
    yield from mean_and_worst("float32, listed shapes, devmat_gemm", as_variant("devmat_gemm", rows))
    yield from mean("float32, listed shapes, devmat_gemm, without libxsmm", as_variant("devmat_gemm", rows, "libxsmm"))
    large = [row for row in rows if row.shape in c.cubes(1024)]
    yield from worst("float32, 1024³ and up", large)
    if large and peak > 0:
        yield Figure("float32, 1024³ and up: least share of the FMA peak", min(row.ours for row in large) / peak)
        yield Figure("float32 FMA peak, GFLOP/s", peak)


def random_sizes(c: Comparison) -> Iterator[Figure]:
    rows = c.race("float32, random shapes", random_shapes(c.random_count, c.seed, 1, 4096))
    yield from mean_and_worst("float32, random shapes, devmat_gemm", rows)


def float64(c: Comparison) -> Iterator[Figure]:
    yield from mean("float64, listed shapes, plans", c.race("float64, as plans", c.shapes, ours=PLAN, dtype="float64"))


def small_plans(c: Comparison) -> Iterator[Figure]:
    """libxsmm has one thread."""
    if c.arena.threads > 1:
        return
    sizes = random_shapes(c.random_count, c.seed, 2, 64)
    # Each product in both layouts: as a column-major one, its transpose has the same memory.
    shapes = [shape for s in sizes for shape in (Shape("small", s.m, s.n, s.k), Shape("small", s.n, s.m, s.k, 0, 0, 1))]
    for dtype in ("float32", "float64"):
        rows = c.race(
            f"{dtype}, small plans", shapes, {"libxsmm": PEERS["libxsmm"]}, ours=PLAN, variants=GEMM, dtype=dtype
        )
        yield from mean_and_worst(f"{dtype}, sides 2 to 64, plans to libxsmm", rows)
        for column_major, layout in enumerate(("row-major", "column-major")):
            own = as_variant("devmat_gemm", [row for row in rows if row.shape.column_major == column_major])
            yield from mean(f"{dtype}, sides 2 to 64, {layout} devmat_gemm to libxsmm", own)


def threads(c: Comparison) -> Iterator[Figure]:
    if c.arena.threads == 1:
        return
    onednn = {name: PEERS[name] for name in ("onednn", "onednn-matmul")}
    shapes = [Shape(group, *sizes) for group, all_sizes in HARD_TO_SHARE.items() for sizes in all_sizes]
    rows = c.race("Hard to share", shapes, onednn)
    for group in HARD_TO_SHARE:
        yield from mean_and_worst(f"{group}, to oneDNN", [row for row in rows if row.shape.group == group])
    cubes = [Shape("scaling", side, side, side) for side in range(64, 129, 16)]
    rows = c.race("Scaling", cubes, {"1 thread": Entrant("devmat", threads=1)})
    yield from mean_and_worst("64³ to 128³, to one thread", rows)


def halves(c: Comparison) -> Iterator[Figure]:
    for dtype in ("bfloat16", "float16"):
        native = dtype == "bfloat16" and has_cpu_flag("avx512_bf16")
        name, other = ("oneDNN", PEERS["onednn-matmul"]) if native else ("our float32", DEVMAT)
        dtypes = {"ours": dtype, name: dtype if native else "float32"}
        rows = c.race(dtype, c.cubes(512), {name: other}, dtype=dtypes)
        yield from worst(f"{dtype}, 512³ and up, to {name}", rows)


def batched(c: Comparison) -> Iterator[Figure]:
    for row in c.race("float32, one batch against a loop", [Shape("batched", 16, 16, 16, batch=1000)]):
        yield Figure("1000 batched 16³ products, to a loop", row.ratio)


def forced_avx2(c: Comparison) -> Iterator[Figure]:
    if not has_cpu_flag("avx512f"):
        print("\nAVX2 is not forced: this processor has no AVX-512.")
        return
    haswell = {"openblas": Entrant("openblas", {"OPENBLAS_CORETYPE": "Haswell"})}
    rows = c.race("AVX2 forced", c.shapes, haswell, ours=Entrant("devmat", {"DEVMAT_CPU_ISA": "avx2"}))
    yield from mean("AVX2 forced, to OpenBLAS's Haswell kernels", rows)


def memory(c: Comparison) -> Iterator[Figure]:
    """The layouts that keep the most: a transposed A is packed, and half types keep their sums in float32."""
    most = 0
    for dtype, shape in (("float64", Shape("", 8192, 512, 512, 1, 1)), ("float16", Shape("", 8192, 1024, 768, 1))):
        with c.arena.workers({"ours": DEVMAT}) as workers:
            most = max(most, int(workers["ours"].ask(f"memory {dtype} {shape.words()}")))
    yield Figure("Scratch memory, MiB a thread", most / 2**20 / c.arena.threads)


def packed(c: Comparison) -> Iterator[Figure]:
    shapes = c.group("skinny") + c.group("layer")
    rows = c.race("B packed ahead of time", shapes, {"not packed": DEVMAT}, ours=Entrant("devmat-packed"))
    for group in ("skinny", "layer"):
        yield from mean(f"B packed ahead, {group} shapes, to not packed", [r for r in rows if r.shape.group == group])


def gelu(c: Comparison) -> Iterator[Figure]:
    rows = c.race("With GELU", c.group("layer"), {"without": DEVMAT}, ours=Entrant("devmat-gelu"))
    yield from mean("Linear layer with GELU, to the bare product", rows)


def busy_core(c: Comparison) -> Iterator[Figure]:
    """All threads, while another process spins."""
    if c.arena.threads == 1:
        return
    shapes = [Shape("busy", side, side, side) for side in (64, 128, 256, 512)]
    alone = c.race("Nothing else running", shapes, {"openblas": PEERS["openblas"]}, sustained=True)
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as hog:
        try:
            rows = c.race("Another process takes a core", shapes, sustained=True)
        finally:
            hog.kill()
    kept = [Row(row.shape, row.ours, {"alone": before.ours}) for row, before in zip(rows, alone, strict=True)]
    yield from worst("A core taken, to our speed without", kept)
    yield from mean("A core taken, to the best peer", rows)
