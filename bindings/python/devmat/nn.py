"""Layers and losses. Their names, arguments and layouts are PyTorch's.

A layer with no `seed` takes the next of a sequence that devmat.manual_seed() restarts. It is the same in each run.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal, overload

from devmat import _convert, _core, _torch_names
from devmat._core import DType, Tensor
from devmat._module import Initializer as Initializer, Module as Module, code_of, initializer_code
from devmat._seeds import model_seed
from devmat.errors import InvalidArgumentError, NotFoundError, OutOfRangeError, StateError, UnsupportedError
from devmat.typing import DeviceLike, DTypeLike, Operand

Loss = Literal["cross_entropy", "mse"]

if not TYPE_CHECKING:
    __getattr__ = _torch_names.refuser("dm.nn")


class Sequential(Module):
    """Layers that run in order. They are named by their index, by keyword, or by the keys of a single dict."""

    def __init__(self, *layers: Module | Mapping[str, Module], **named: Module) -> None:
        super().__init__(_core.LAYER_SEQUENTIAL)
        self._layers: dict[str, Module] = {}
        self._order: list[Module] = []
        for part in (*layers, named):
            for name, layer in part.items() if isinstance(part, Mapping) else [(None, part)]:
                self.append(layer, name)

    def append(self, layer: Module, name: str | None = None) -> Sequential:
        """Add a layer, which stays on its device. Returns self."""
        if not isinstance(layer, Module):
            raise TypeError(f"expected a layer of devmat.nn, such as ReLU(), not {layer!r}")
        name = str(len(self)) if name is None else name
        self._model.append(name, layer._model)
        self._layers[name] = layer
        self._order.append(layer)
        return self

    def __len__(self) -> int:
        return len(self._layers)

    def __iter__(self) -> Iterator[Module]:
        return iter(self._layers.values())

    @overload
    def __getitem__(self, key: slice) -> Sequential: ...
    @overload
    def __getitem__(self, key: int | str) -> Any: ...
    def __getitem__(self, key: int | str | slice) -> Any:
        """A layer, by index or name; or for a slice, a Sequential that shares those layers."""
        if isinstance(key, slice):
            with self.device:
                return Sequential(dict(list(self._layers.items())[key]))
        if isinstance(key, str):
            if key not in self._layers:
                raise NotFoundError(f"no layer is named {key!r}; the names are {list(self._layers)}")
            return self._layers[key]
        if not -len(self) <= key < len(self):
            raise OutOfRangeError(f"index {key} is out of range for {len(self)} layers")
        return self._order[key]

    def __getattr__(self, name: str) -> Any:
        if name in vars(self).get("_layers", ()):
            return self._layers[name]
        _torch_names.refuse("net", name)

    def __setattr__(self, name: str, value: object) -> None:
        if isinstance(value, Module) or name in vars(self).get("_layers", ()):
            raise UnsupportedError(f"a layer cannot be set as {name!r}; use .append(), or build a new Sequential")
        super().__setattr__(name, value)

    def __getstate__(self) -> dict[str, Any]:
        state = {name: value for name, value in vars(self).items() if name != "_order"}
        return state | {"_model": (self.device.index, {})}  # the layers hold the parameters

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        layers, self._layers, self._order = self._layers, {}, []
        for name, layer in layers.items():
            Sequential.append(self, layer, name)

    def _weighted(self) -> Iterator[Module]:
        for layer in self._order:
            yield from layer._weighted()

    def _note_dtype(self, dtype: DType) -> None:
        for layer in self:
            layer._note_dtype(dtype)


class _Affine(Module):
    @property
    def weight(self) -> Tensor:
        """The model's own tensor. Assigning to it copies the values in."""
        return self._model.parameter("weight", _core.PARAMETER_VALUE)

    @weight.setter
    def weight(self, value: Operand) -> None:
        self.weight.assign(value)

    @property
    def bias(self) -> Tensor | None:
        """Like `weight`; None if the layer has no bias."""
        return self._model.parameter("bias", _core.PARAMETER_VALUE) if self._options["bias"] else None

    @bias.setter
    def bias(self, value: Operand) -> None:
        self._model.parameter("bias", _core.PARAMETER_VALUE).assign(value)

    def _weighted(self) -> Iterator[Module]:
        yield self


class _Dense(_Affine):
    _fixed = ("in_features", "out_features")

    @property
    def in_features(self) -> int:
        """0 in a lazy layer that has no size yet."""
        try:
            return self.weight.shape[1]
        except StateError:
            return 0

    @property
    def out_features(self) -> int:
        """The last size of the result."""
        return int(self._options["outputs"])


class Linear(_Dense):
    """x @ weight.T + bias, over the last axis. `weight` is (out_features, in_features)."""

    def __init__(
        self,
        in_features: int,
        out_features: int,
        bias: bool = True,
        *,
        device: DeviceLike | None = None,
        dtype: DTypeLike | None = None,
        initializer: Initializer = "default",
        seed: int | None = None,
    ) -> None:
        draw = {"initializer": initializer_code(initializer), "seed": model_seed(seed)}
        sizes = {"inputs": in_features, "outputs": out_features}
        super().__init__(_core.LAYER_LINEAR, device, dtype=dtype, bias=bias, **sizes, **draw)


class LazyLinear(_Dense):
    """A Linear that takes its input size from the first batch or loaded state. It may be moved before then."""

    def __init__(
        self,
        out_features: int,
        bias: bool = True,
        *,
        device: DeviceLike | None = None,
        dtype: DTypeLike | None = None,
        initializer: Initializer = "default",
        seed: int | None = None,
    ) -> None:
        draw = {"initializer": initializer_code(initializer), "seed": model_seed(seed)}
        super().__init__(_core.LAYER_LAZY_LINEAR, device, dtype=dtype, bias=bias, outputs=out_features, **draw)


class LayerNorm(_Affine):
    """Gives the last axis a mean of 0 and a variance of 1, then scales by `weight` and adds `bias`."""

    _fixed = ("eps",)

    def __init__(
        self,
        size: int,
        eps: float = 1e-5,
        *,
        bias: bool = True,
        device: DeviceLike | None = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        if not eps > 0:
            raise InvalidArgumentError(f"eps is {eps}; it must be above 0")
        super().__init__(_core.LAYER_LAYER_NORM, device, dtype=dtype, bias=bias, inputs=size, epsilon=eps)

    @property
    def eps(self) -> float:
        """What is added to the variance."""
        return float(self._options["epsilon"])


class ReLU(Module):
    """max(x, 0)."""

    def __init__(self) -> None:
        super().__init__(_core.LAYER_RELU)


class GELU(Module):
    """x times the normal distribution function of x: exact, or approximated with tanh."""

    _fixed = ("approximate",)

    def __init__(self, approximate: Literal["none", "tanh"] = "none") -> None:
        super().__init__(code_of("approximate", approximate, {"none": _core.LAYER_GELU, "tanh": _core.LAYER_GELU_TANH}))

    @property
    def approximate(self) -> str:
        """The constructor's argument."""
        return "tanh" if self._options["kind"] == _core.LAYER_GELU_TANH else "none"


class Tanh(Module):
    """The hyperbolic tangent."""

    def __init__(self) -> None:
        super().__init__(_core.LAYER_TANH)


class Sigmoid(Module):
    """1 / (1 + exp(-x))."""

    def __init__(self) -> None:
        super().__init__(_core.LAYER_SIGMOID)


class Dropout(Module):
    """In training, zeroes each element with probability `p`, and scales up the others. A prediction skips it."""

    _fixed = ("p",)

    def __init__(self, p: float = 0.5) -> None:
        super().__init__(_core.LAYER_DROPOUT, probability=p)

    @property
    def p(self) -> float:
        """The probability that an element is zeroed."""
        return float(self._options["probability"])


class Flatten(Module):
    """Joins all axes after the first."""

    def __init__(self) -> None:
        super().__init__(_core.LAYER_FLATTEN)


def _loss_code(name: Loss) -> int:
    return code_of("loss", name, {"cross_entropy": _core.LOSS_CROSS_ENTROPY, "mse": _core.LOSS_MSE})


def _loss(name: Loss, output: Tensor, target: Operand, *, gradient: bool) -> Any:
    if isinstance(target, _convert.LISTS):
        target = _convert.from_lists(target, output.dtype if name == "mse" else None, output.device)
    return _core.loss(_loss_code(name), output, _convert.in_place(target), gradient)


def loss_and_gradient(loss: Loss, output: Tensor, target: Operand) -> tuple[Tensor, Tensor]:
    """The mean loss, and its gradient by `output`, for Module.backward(). Nothing is read back from a GPU."""
    value, gradient = _loss(loss, output, target, gradient=True)
    return value, gradient


def cross_entropy(logits: Tensor, labels: Operand) -> Tensor:
    """The mean of -log_softmax(logits) at each row's integer label."""
    value: Tensor = _loss("cross_entropy", logits, labels, gradient=False)[0]
    return value


def mse_loss(output: Tensor, target: Operand) -> Tensor:
    """The mean of (output - target) ** 2."""
    value: Tensor = _loss("mse", output, target, gradient=False)[0]
    return value
