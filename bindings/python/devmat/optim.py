"""Optimisers, with PyTorch's formulas and defaults.

An optimiser holds only settings, which may change between steps, also in a callback of a fit.
Its state belongs to the model, and moves with it.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from typing import ClassVar

from devmat import _core
from devmat._module import Module
from devmat.errors import UnsupportedError


@dataclass(eq=False, repr=False)
class Optimizer(ABC):
    """What SGD, Adam and AdamW share."""

    def __setattr__(self, name: str, value: object) -> None:
        if type(self).__module__ == __name__ and name not in (names := [field.name for field in fields(self)]):
            raise UnsupportedError(f"{type(self).__name__} has no setting {name!r}; it has {', '.join(names)}")
        super().__setattr__(name, value)

    def step(self, model: Module) -> None:
        """Update the model's parameters in place, from the gradients of its last backward()."""
        model._model.step(self)

    def reset(self, model: Module) -> None:
        """Drop the model's optimiser state, so that the next step is a first step."""
        model._model.reset_optimizer()

    @abstractmethod
    def _settings(self) -> tuple[float, ...]:
        """The kind and the settings, in the order of the C interface's devmat_optimizer."""


@dataclass
class SGD(Optimizer):
    """Gradient descent. Weight decay is added to the gradient."""

    lr: float = 1e-3
    momentum: float = 0.0
    weight_decay: float = 0.0

    def _settings(self) -> tuple[float, ...]:
        return _core.OPTIMIZER_SGD, self.lr, self.weight_decay, self.momentum, 0, 0, 0


@dataclass
class Adam(Optimizer):
    """Steps that are scaled by running moments of the gradient. Weight decay is added to the gradient."""

    lr: float = 1e-3
    betas: tuple[float, float] = (0.9, 0.999)
    eps: float = 1e-8
    weight_decay: float = 0.0
    _kind: ClassVar[int] = _core.OPTIMIZER_ADAM

    def _settings(self) -> tuple[float, ...]:
        first, second = self.betas
        return self._kind, self.lr, self.weight_decay, 0, first, second, self.eps


@dataclass
class AdamW(Adam):
    """Adam whose weight decay shrinks the weights directly."""

    weight_decay: float = 0.01
    _kind: ClassVar[int] = _core.OPTIMIZER_ADAMW
