"""The trainer's display: a bar that is redrawn in place, and a line that stays for each epoch."""

import shutil
import sys
import time

from devmat.history import History

_WIDTH = 24
_SECONDS_BETWEEN_DRAWS = 0.1


def on_a_terminal() -> bool:
    return sys.stderr is not None and sys.stderr.isatty()


class ProgressBar:
    def __init__(self, devices: str, epochs: int, batches: int) -> None:
        self._epochs = epochs
        self._batches = batches  # for data whose length only Python knows
        self._redraws = on_a_terminal()
        self._next_draw = 0.0
        self._start = time.monotonic()
        self._shown = 0
        self._write(f"training on {devices}", "\n")

    def step(self, epoch: int, done: int, batches: int) -> None:
        if not self._redraws or time.monotonic() < self._next_draw:
            return
        self._next_draw = time.monotonic() + _SECONDS_BETWEEN_DRAWS
        if batches := batches or self._batches:
            count = f"[{'#' * min(_WIDTH * done // batches, _WIDTH):-<{_WIDTH}}] {done}/{batches}"
        else:
            count = f"batch {done}"
        # A line that wraps could not be redrawn.
        self._write(f"{self._title(epoch)} {count}"[: shutil.get_terminal_size().columns - 1], "")

    def end_epoch(self, epoch: int, history: History) -> None:
        measures = "  ".join(f"{name} {values[-1]:.4f}" for name, values in vars(history).items() if values)
        now = time.monotonic()
        self._write(f"{self._title(epoch)}  {measures}  {now - self._start:.1f} s", "\n")
        self._start, self._next_draw = now, 0.0

    def close(self) -> None:
        if self._shown:
            print(file=sys.stderr, flush=True)

    def _title(self, epoch: int) -> str:
        return f"epoch {epoch + 1}/{self._epochs}"

    def _write(self, text: str, end: str) -> None:
        print("\r" + text.ljust(self._shown) if self._shown else text, end=end, file=sys.stderr, flush=True)
        self._shown = 0 if end else len(text)
