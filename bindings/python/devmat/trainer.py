"""The trainer: it moves a model and its batches to one or more devices, and runs the epochs."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sized
from dataclasses import dataclass, fields
from itertools import islice
from typing import Any, TypeAlias

from devmat import _convert, _core
from devmat._core import Device, Tensor
from devmat._progress_bar import ProgressBar, on_a_terminal
from devmat.errors import InvalidArgumentError, UnsupportedError
from devmat.files import encoded_path
from devmat.group import Group
from devmat.history import History
from devmat.nn import Loss, Module, _loss_code
from devmat.optim import Optimizer
from devmat.typing import Path

Data: TypeAlias = Iterable[Any] | Callable[[], Iterable[Any]]
_END = object()


@dataclass(frozen=True)
class Progress:
    """What a callback is told: the epoch from 0, its batches so far, and their total (0 if that is not known)."""

    epoch: int
    done: int
    batches: int


Callback: TypeAlias = Callable[[Progress], bool | None]


class _Batches:
    """An iterable of pairs, as the library's batch callback."""

    def __init__(self, make: Callable[[], Iterable[Any]]) -> None:
        self._make = make
        self._next: tuple[int, int] | None = None
        self._iterator: Iterator[Any] = iter(())
        self._last_skipped: dict[tuple[int, int], Any] = {}

    def __call__(self, epoch: int, index: int) -> tuple[Tensor, Tensor] | None:
        if (epoch, index) in self._last_skipped:
            batch = self._last_skipped.pop((epoch, index))
        else:
            skipped = _END
            if (epoch, index) != self._next:  # a new epoch, or the middle of one that is resumed
                self._iterator = iter(self._make())
                skipped = next(islice(self._iterator, index - 1, None), _END) if index else _END
            self._next = epoch, index + 1
            batch = next(self._iterator, _END)
            if batch is _END and skipped is not _END:  # it is asked for next, and an iterator cannot start again
                self._last_skipped = {(epoch, index - 1): skipped}
        if batch is _END:
            return None
        if not isinstance(batch, tuple | list) or len(batch) != 2:
            raise TypeError(f"batch {index} is a {type(batch).__name__}, not a pair (inputs, targets)")
        return _convert.in_place(batch[0]), _convert.in_place(batch[1])


def _is_pair_of_arrays(data: Data) -> bool:
    return isinstance(data, tuple | list) and len(data) == 2 and any(hasattr(part, "shape") for part in data)


def _source(name: str, data: Any, epochs: int) -> tuple[Tensor, Tensor] | _Batches:
    if _is_pair_of_arrays(data):
        return _convert.in_place(data[0]), _convert.in_place(data[1])
    if hasattr(data, "shape") or not (isinstance(data, Iterable) or callable(data) or hasattr(data, "__getitem__")):
        raise TypeError(
            f"{name} is a {type(data).__name__}; give a pair (inputs, targets), or an iterable of such pairs"
        )
    if isinstance(data, Iterator) and epochs > 1:
        raise InvalidArgumentError(
            f"{name} is an iterator, which the first of {epochs} epochs would use up; "
            "give a list, or a function that makes a new iterator"
        )
    return _Batches(data if callable(data) and not isinstance(data, Iterable) else lambda: data)


class Trainer:
    """Trains on as many of `num_gpus` GPUs as exist, or on the CPU; `devices` says which.

    On several GPUs the model is mirrored, and each batch is split. A `group` takes the place of `num_gpus`, and may
    span processes, which must all make the same calls with the same data. `gradient_clip_val` bounds the gradients'
    global norm, unless it is 0. `seed` is for shuffling and Dropout, which go on anew from one fit to the next.
    """

    def __init__(
        self,
        max_epochs: int,
        num_gpus: int = 0,
        gradient_clip_val: float = 0,
        seed: int = 0,
        group: Group | None = None,
    ) -> None:
        self._trainer = _core.Trainer(
            max_epochs, num_gpus, gradient_clip_val, seed.__index__() % 2**64, group._group if group else None
        )
        self._max_epochs = max_epochs
        self._is_first = group is None or group.rank == 0

    def __setattr__(self, name: str, value: object) -> None:
        if type(self) is Trainer and name in ("max_epochs", "num_gpus", "gradient_clip_val", "seed", "group"):
            raise UnsupportedError(f"{name} cannot be set; make a new Trainer, and use .save() and .load() to go on")
        super().__setattr__(name, value)

    def __repr__(self) -> str:
        return f"Trainer(max_epochs={self._max_epochs}, devices={[str(device) for device in self.devices]})"

    @property
    def devices(self) -> list[Device]:
        """This process's devices. A model ends up on the first."""
        return self._trainer.devices()

    @property
    def history(self) -> History:
        """The epochs that have finished, also during a fit and after one that was cut short."""
        return History(*(self._trainer.history(field.name) for field in fields(History)))

    def fit(
        self,
        model: Module,
        train: Data,
        val: Data | None = None,
        *,
        optimizer: Optimizer,
        batch_size: int = 256,
        loss: Loss = "cross_entropy",
        shuffle: bool = True,
        resume: bool = False,
        on_step: Callback | None = None,
        on_epoch: Callback | None = None,
        progress_bar: bool | None = None,
    ) -> History:
        """Move the model to the trainer's device, and train it there.

        `train` and `val` are each a pair of tensors or arrays (inputs, targets), which is cut into batches of
        `batch_size` and for training shuffled; or an iterable of such pairs, or a function that gives one for each
        epoch, whose batches are taken as they come.

        With `resume`, the run goes on from where the last fit stopped, or from the checkpoint that was loaded. A
        callback stops the run by returning True; it may predict, write to parameters, change the optimizer's settings
        and save a checkpoint. Ctrl-C stops the run within a step. By default, progress is shown if stderr is a
        terminal.
        """
        if not isinstance(model, Module) or not isinstance(optimizer, Optimizer):
            raise TypeError(
                f"use a model of devmat.nn and one of devmat.optim, not {type(model)} and {type(optimizer)}"
            )
        epochs = self._max_epochs - (len(self.history.train_loss) if resume else 0)
        sources = _source("train", train, epochs), None if val is None else _source("val", val, epochs)
        code = _loss_code(loss)
        bar = None
        if self._is_first and on_a_terminal() if progress_bar is None else progress_bar:
            length = 0
            with contextlib.suppress(TypeError):  # PyTorch's loaders may have a __len__ and no length
                length = len(train) if isinstance(train, Sized) else 0
            bar = ProgressBar(", ".join(map(str, self.devices)), self._max_epochs, length, lambda: self.history)

        def report(event: int, epoch: int, done: int, batches: int) -> bool:
            if bar and event == _core.PROGRESS_STEP:
                bar.step(epoch, done, batches)
            elif bar and event == _core.PROGRESS_EPOCH:
                bar.end_epoch(epoch)
            callback = {_core.PROGRESS_STEP: on_step, _core.PROGRESS_EPOCH: on_epoch}.get(event)
            return callback is not None and bool(callback(Progress(epoch, done, batches)))

        try:
            listener = report if bar or on_step or on_epoch else None
            self._trainer.fit(model._model, *sources, optimizer, batch_size, code, shuffle, resume, listener)
        finally:
            if bar:
                bar.close()
        return self.history

    def save(self, path: Path, model: Module) -> None:
        """Write a checkpoint, atomically: the parameters, optimiser state, history and place in the run."""
        self._trainer.save(model._model, encoded_path(path))

    def load(self, path: Path, model: Module, *, cast: bool = False) -> None:
        """Restore a checkpoint into a model with the same layers, on any device, for fit(resume=True)."""
        self._trainer.load(model._model, encoded_path(path), cast)
