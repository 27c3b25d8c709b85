"""The trainer's display: a bar that is redrawn in place, and a line that stays for each epoch."""

import shutil
import sys
import time
from collections.abc import Callable

from devmat.history import History

_WIDTH = 24
_SECONDS_BETWEEN_DRAWS = 0.1
_HISTORY_PER_LINE = 64


def on_a_terminal() -> bool:
    return sys.stderr is not None and sys.stderr.isatty()


class ProgressBar:
    def __init__(self, devices: str, epochs: int, batches: int, history: Callable[[], History]) -> None:
        self._epochs = epochs
        self._history = history
        self._ended: list[tuple[int, float]] = []  # the epochs whose lines are still to come, and their seconds
        self._batches = batches  # for data whose length only Python knows
        self._redraws = on_a_terminal()
        self._next_draw = 0.0
        self._start = self._last_lines = time.monotonic()
        self._shown = 0
        self._write(f"training on {devices}", "\n")

    def step(self, epoch: int, done: int, batches: int) -> None:
        if not self._redraws or time.monotonic() < self._next_draw:
            return
        self._write_epochs()
        self._next_draw = time.monotonic() + _SECONDS_BETWEEN_DRAWS
        if batches := batches or self._batches:
            count = f"[{'#' * min(_WIDTH * done // batches, _WIDTH):-<{_WIDTH}}] {done}/{batches}"
        else:
            count = f"batch {done}"
        # A line that wraps could not be redrawn.
        self._write(f"{self._title(epoch)} {count}"[: shutil.get_terminal_size().columns - 1], "")

    def end_epoch(self, epoch: int) -> None:
        now = time.monotonic()
        self._ended.append((epoch, now - self._start))
        self._start = now
        # Reading the history takes time in proportion to its length, so late and quick epochs share a reading.
        if len(self._ended) * _HISTORY_PER_LINE > epoch or now > self._last_lines + _SECONDS_BETWEEN_DRAWS:
            self._write_epochs()
            self._next_draw = 0.0

    def close(self) -> None:
        self._write_epochs()
        if self._shown:
            print(file=sys.stderr, flush=True)

    def _write_epochs(self) -> None:
        history = vars(self._history()) if self._ended else {}
        for epoch, seconds in self._ended:
            measures = "  ".join(f"{name} {values[epoch]:.4f}" for name, values in history.items() if values)
            self._write(f"{self._title(epoch)}  {measures}  {seconds:.1f} s", "\n")
        self._ended.clear()
        self._last_lines = time.monotonic()

    def _title(self, epoch: int) -> str:
        return f"epoch {epoch + 1}/{self._epochs}"

    def _write(self, text: str, end: str) -> None:
        print("\r" + text.ljust(self._shown) if self._shown else text, end=end, file=sys.stderr, flush=True)
        self._shown = 0 if end else len(text)
