"""What a run measured."""

from dataclasses import dataclass
from typing import Any

from devmat.typing import Path


@dataclass
class History:
    """One value for each finished epoch. A list is empty if no epoch measured it."""

    train_loss: list[float]
    train_accuracy: list[float]
    val_loss: list[float]
    val_accuracy: list[float]

    def plot(self, path: Path | None = None) -> Any:
        """Draw the curves into a file, in the format that its suffix names, or else with pyplot. Returns the Figure."""
        try:
            from matplotlib.figure import Figure
            from matplotlib.ticker import MaxNLocator
        except ImportError as error:
            raise ImportError("plotting needs matplotlib: pip install 'devmat[plot]'") from error
        measures = ["loss", "accuracy"] if self.train_accuracy or self.val_accuracy else ["loss"]
        options: dict[str, Any] = {"figsize": (4.5 * len(measures), 3.2), "layout": "constrained"}
        if path is None:
            from matplotlib import pyplot

            figure = pyplot.figure(**options)
        else:
            figure = Figure(**options)  # needs no display, and leaves no window behind
        for axes, measure in zip(figure.subplots(1, len(measures), squeeze=False)[0], measures, strict=True):
            for data, label in (("train", "training"), ("val", "validation")):
                if values := getattr(self, f"{data}_{measure}"):
                    axes.plot(range(1, len(values) + 1), values, marker=".", label=label)
            axes.set(xlabel="epoch", ylabel=measure)
            axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
            axes.grid(alpha=0.3)
            if axes.lines:
                axes.legend()
        if path is not None:
            figure.savefig(path)
        return figure
