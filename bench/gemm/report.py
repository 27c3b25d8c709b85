"""The comparison's tables, as Markdown, and its chart, as SVG."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from html import escape

from arena import Shape


@dataclass(frozen=True)
class Row:
    """One shape: our GFLOP/s, that of everything it is compared with, and that of other ways to call devmat."""

    shape: Shape
    ours: float
    others: Mapping[str, float]
    variants: Mapping[str, float] = field(default_factory=dict)

    @property
    def best(self) -> str:
        return max(self.others, key=lambda name: self.others[name])

    @property
    def ratio(self) -> float:
        return self.ours / self.others[self.best]


def print_rows(title: str, rows: Sequence[Row]) -> None:
    names = list(dict.fromkeys(name for row in rows for name in (*row.variants, *row.others)))
    print(f"\n### {title}\n\n| GFLOP/s | devmat | {' | '.join(names)} | ratio |\n|---|{'--:|' * (len(names) + 2)}")
    for row in rows:
        speeds = {**row.variants, **row.others}
        cells = (f"{speeds[name]:.1f}" if name in speeds else "" for name in names)
        print(f"| {row.shape} | {row.ours:.1f} | {' | '.join(cells)} | {row.ratio:.2f} |", flush=True)


@dataclass(frozen=True)
class Figure:
    what: str
    value: float


def thread_count(threads: int) -> str:
    return f"{threads} thread{'s' if threads > 1 else ''}"


def print_figures(by_threads: Mapping[int, Sequence[Figure]]) -> None:
    print(f"\n### Summary\n\n| Figure | {' | '.join(map(thread_count, by_threads))} |\n|---|{'--:|' * len(by_threads)}")
    results = [{figure.what: f"{figure.value:.2f}" for figure in figures} for figures in by_threads.values()]
    for what in dict.fromkeys(what for result in results for what in result):
        print(f"| {what} | {' | '.join(result.get(what, '') for result in results)} |")


def chart(title: str, by_threads: Mapping[int, Sequence[Row]]) -> str:
    """Bars for each shape's ratio to the best other library, on a logarithmic axis that starts them at 1."""
    colours = ("#1f6fb2", "#e08a1e")
    shapes = [row.shape for row in next(iter(by_threads.values()))]
    top, pitch, width, left = 64, 22, 760, 190
    bottom = top + pitch * len(shapes)
    ticks = (0.5, 0.75, 1, 1.5, 2, 3, 4)

    def x_of(ratio: float) -> float:
        share = math.log(min(max(ratio, ticks[0]), ticks[-1]) / ticks[0]) / math.log(ticks[-1] / ticks[0])
        return round(left + share * (width - left - 50), 1)

    def text(x: float, y: float, words: str, style: str = "") -> str:
        return f'<text x="{x:g}" y="{y:g}" {style}>{escape(words)}</text>'

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{bottom + 30}" font-family="sans-serif" '
        'font-size="12" fill="#222">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(12, 22, title, 'font-size="14" font-weight="bold"'),
    ]
    for tick in ticks:
        colour = "#444" if tick == 1 else "#ddd"
        parts.append(f'<path d="M{x_of(tick)} {top - 4}V{bottom}" stroke="{colour}"/>')
        parts.append(text(x_of(tick), bottom + 16, f"{tick:g}x", 'text-anchor="middle"'))
    parts += [text(left - 10, top + pitch * i + 13, str(shape), 'text-anchor="end"') for i, shape in enumerate(shapes)]
    for series, (colour, (threads, rows)) in enumerate(zip(colours, by_threads.items(), strict=False)):
        parts.append(f'<rect x="{left + 110 * series}" y="36" width="12" height="12" fill="{colour}"/>')
        parts.append(text(left + 110 * series + 18, 46, thread_count(threads)))
        for i, row in enumerate(rows):
            start, end = sorted((x_of(1), x_of(row.ratio)))
            y = top + pitch * i + 9 * series
            parts.append(f'<rect x="{start}" y="{y}" width="{end - start:.1f}" height="8" fill="{colour}"/>')
            parts.append(text(end + 4, y + 7.5, f"{row.ratio:.2f}", 'font-size="9"'))
    return "\n".join([*parts, "</svg>\n"])
