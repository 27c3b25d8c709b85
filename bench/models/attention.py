"""Fused attention in float32, beside PyTorch's scaled_dot_product_attention."""

from argparse import Namespace
from functools import partial
from pathlib import Path

import torch
from timing import heading, median_seconds, row
from worker import peak_bytes

import devmat as dm

# Sequences, heads, key heads, queries, keys, size, and what hides keys.
CASES = [
    (1, 9, 3, 2048, 2048, 64, "causal"),
    (1, 8, 8, 2048, 2048, 64, "nothing"),
    (1, 8, 2, 2048, 2048, 128, "causal"),
    (1, 4, 4, 2048, 2048, 64, "a mask"),
    (16, 12, 12, 128, 128, 32, "nothing"),
    (1, 32, 8, 1, 2048, 128, "nothing"),
]


def attention(options: Namespace) -> None:
    heading(
        "Sequences, heads, key heads, queries, keys, size",
        "Hidden by",
        "Threads",
        "ms",
        "PyTorch",
        "Ratio",
        "Temporaries, MB",
    )
    for batch, heads, key_heads, queries, keys, size, hiding in CASES:
        q = torch.randn(batch, heads, queries, size)
        k, v = torch.randn(2, batch, key_heads, keys, size)
        mask = torch.rand(queries, keys) < 0.9 if hiding == "a mask" else None
        causal = hiding == "causal"
        theirs = partial(
            torch.nn.functional.scaled_dot_product_attention,
            q,
            k,
            v,
            mask,
            is_causal=causal,
            enable_gqa=heads != key_heads,
        )
        ours = partial(
            dm.attention,
            dm.from_dlpack(q),
            dm.from_dlpack(k),
            dm.from_dlpack(v),
            causal,
            mask=None if mask is None else dm.from_dlpack(mask),
        )
        for threads in options.threads:
            dm.set_num_threads(threads)
            torch.set_num_threads(threads)
            result = dm.ones(tuple(q.shape))
            dm.cpu().empty_cache()
            Path("/proc/self/clear_refs").write_text("5")  # restarts the peak
            before = peak_bytes()
            ours(out=result)
            temporaries = peak_bytes() - before
            torch.testing.assert_close(torch.from_dlpack(result), theirs())
            a, b = median_seconds([ours, theirs], options.rounds)
            shape = f"{batch}, {heads}, {key_heads}, {queries}, {keys}, {size}"
            row(shape, hiding, threads, f"{a * 1e3:.1f}", f"{b * 1e3:.1f}", f"{b / a:.2f}", f"{temporaries / 1e6:.1f}")
