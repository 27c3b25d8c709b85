"""What all layers share. devmat.nn has the layers."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Literal, TypeVar, overload

from devmat import _convert, _core, _seeds, _torch_names, creation, cuda
from devmat._core import Device, DType, Tensor
from devmat.errors import InvalidArgumentError, StateError, UnsupportedError
from devmat.typing import DeviceLike, DTypeLike, Operand

Initializer = Literal["default", "xavier", "kaiming"]
_Self = TypeVar("_Self", bound="Module")

_INITIALIZERS = {
    "default": _core.INITIALIZER_DEFAULT,
    "xavier": _core.INITIALIZER_XAVIER,
    "kaiming": _core.INITIALIZER_KAIMING,
}

_REBUILD = "build a new model with the layers that you want, and give it this one's state_dict()"
# Settings that PyTorch's layers, or the constructors here, have. Setting one on a layer of devmat.nn would do nothing.
_CURES = {
    "training": "calling a model predicts, and .forward() and Trainer.fit() train",
    "requires_grad": "all parameters are trained",
    "dtype": "use .to(dtype=...)",
    **dict.fromkeys(["initializer", "seed"], "use .initialize()"),
    **dict.fromkeys(
        ["weight", "bias", "in_features", "out_features", "size", "normalized_shape", "elementwise_affine"], _REBUILD
    ),
    **dict.fromkeys(["p", "probability", "eps", "epsilon", "approximate", "inplace", "start_dim", "end_dim"], _REBUILD),
}


def code_of(what: str, name: object, codes: Mapping[str, int]) -> int:
    if not isinstance(name, str) or name not in codes:
        raise InvalidArgumentError(f"{what} is {name!r}; use one of {', '.join(map(repr, codes))}")
    return codes[name]


def initializer_code(name: Initializer) -> int:
    return code_of("the initializer", name, _INITIALIZERS)


class Module:
    """A layer, or a sequence of them. Calling it predicts: Dropout is off, and any number of threads may do so.

    To train it, use devmat.Trainer, or forward(), backward() and an optimiser's step().
    """

    _fixed: ClassVar[tuple[str, ...]] = ()  # the properties that give the constructor's settings

    def __init__(self, kind: int, device: DeviceLike | None = None, **options: Any) -> None:
        self._options = {"kind": kind, **options}
        self._model = _core.Model(device=device, **self._options)

    def __call__(self, x: Operand) -> Tensor:
        return self._model.predict(self._input(x))

    def __repr__(self) -> str:
        return self._model.format()

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> object:
            _torch_names.refuse("net", name)

    def __setattr__(self, name: str, value: object) -> None:
        if name in self._fixed:
            # A subclass may note its arguments under these names.
            if "_model" not in vars(self) or value == getattr(self, name):
                return
        elif name not in _CURES or type(self).__module__ != "devmat.nn" or hasattr(type(self), name):
            return super().__setattr__(name, value)
        raise UnsupportedError(f"{name} cannot be set on a {type(self).__name__}; {_CURES[name]}")

    def __getstate__(self) -> dict[str, Any]:
        """A copy has the parameters, but no gradients and no optimiser state."""
        try:
            parameters = self.state_dict()
        except StateError:  # a lazy layer with no size yet
            parameters = {}
        return vars(self) | {"_model": (self.device.index, parameters)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        gpu, parameters = state["_model"]
        self._model = _core.Model(device=_core.try_gpu(gpu) if gpu >= 0 else "cpu", **self._options)
        if parameters:
            self.load_state_dict(parameters)

    @property
    def device(self) -> Device:
        """Where the first parameter is, or will be."""
        return self._model.device()

    def to(self: _Self, device: DeviceLike | None = None, dtype: DTypeLike | None = None) -> _Self:
        """Move the parameters, gradients and optimiser state, and cast them if `dtype` is given. Returns self."""
        self._model.to(self.device if device is None else device, dtype)
        if dtype is not None:
            self._note_dtype(_core.dtype(dtype))
        return self

    def cpu(self: _Self) -> _Self:
        """to() the CPU."""
        return self.to("cpu")

    def cuda(self: _Self, device: int | DeviceLike | None = None) -> _Self:
        """to() a CUDA device, as Tensor.cuda() chooses it."""
        return self.to(cuda._device(device, self.device))

    def initialize(self: _Self, initializer: Initializer = "default", seed: int | None = None) -> _Self:
        """Draw all parameters anew, in place. The default is PyTorch's. Returns self."""
        code, seed = initializer_code(initializer), _seeds.model_seed(seed)
        self._model.initialize(code, seed)
        for index, layer in enumerate(self._weighted()):  # for copies of lazy layers, which are yet to draw
            layer._options = layer._options | {"initializer": code, "seed": _seeds.derive(seed, index)}
        return self

    def state_dict(self) -> dict[str, Tensor]:
        """The parameters, under PyTorch's names and in its layouts. They are not copies: a write changes the model."""
        return self._tensors(_core.PARAMETER_VALUE)

    def parameters(self) -> list[Tensor]:
        """The values of state_dict()."""
        return list(self.state_dict().values())

    def gradients(self) -> dict[str, Tensor]:
        """Each parameter's gradient from the last backward(), by name. They are not copies."""
        return self._tensors(_core.PARAMETER_GRADIENT)

    def moments(self, order: int = 1) -> dict[str, Tensor]:
        """The optimiser's state, by name: SGD's momentum or Adam's first moment, or with order 2 Adam's second."""
        codes = {"1": _core.PARAMETER_FIRST_MOMENT, "2": _core.PARAMETER_SECOND_MOMENT}
        return self._tensors(code_of("order", str(order), codes))

    def load_state_dict(self: _Self, state: Mapping[str, Any], *, cast: bool = False) -> _Self:
        """Copy in tensors or arrays of any library and device, and give lazy layers their size. Returns self.

        If names are missing, extra or misshapen, the error lists them and nothing changes. Another float dtype is
        refused unless `cast` is set.
        """
        self._model.load_state([(name, _convert.in_place(value)) for name, value in state.items()], cast)
        return self

    def forward(self, x: Operand, seed: int | None = None) -> Tensor:
        """The training pass: Dropout is on, and the model keeps what backward() needs."""
        return self._model.forward(self._input(x), _seeds.model_seed(seed))

    @overload
    def backward(self, gradient: Tensor, *, accumulate: bool = ..., to_input: Literal[False] = ...) -> None: ...
    @overload
    def backward(self, gradient: Tensor, *, accumulate: bool = ..., to_input: Literal[True]) -> Tensor: ...
    def backward(self, gradient: Tensor, *, accumulate: bool = False, to_input: bool = False) -> Tensor | None:
        """From the gradient by the last forward()'s result, set the parameters' gradients, or add to them.

        With `to_input`, returns the gradient by that pass's input.
        """
        return self._model.backward(gradient, accumulate, to_input)

    def clip_gradients(self, max_norm: float) -> Tensor:
        """Scale the gradients so that their norm together is at most `max_norm`. Returns the norm that they had."""
        return self._model.clip_gradients(max_norm)

    def _weighted(self) -> Iterator[Module]:
        """The layers that have parameters, in order."""
        return iter(())

    def _note_dtype(self, dtype: DType) -> None:
        """For copies: a lazy layer has no parameter that could tell."""
        self._options = self._options | {"dtype": dtype}

    def _tensors(self, which: int) -> dict[str, Tensor]:
        return {name: self._model.parameter(name, which) for name in self._model.parameter_names()}

    def _input(self, x: Operand) -> Tensor:
        if isinstance(x, Tensor):
            return x
        return creation.tensor(x, device=self.device) if isinstance(x, _convert.LISTS) else _convert.in_place(x)
