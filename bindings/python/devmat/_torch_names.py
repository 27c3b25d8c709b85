"""Common names of PyTorch and NumPy that devmat spells differently. ./dev generate copies them to docs/porting.md."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import NoReturn

# By owner: the names, and what to use instead.
WAYS = {
    "x": {
        "float": "`x.astype(dm.float32)`",
        "double": "`x.astype(dm.float64)`",
        "half": "`x.astype(dm.float16)`",
        "bfloat16": "`x.astype(dm.bfloat16)`",
        "long": "`x.astype(dm.int64)`",
        "int": "`x.astype(dm.int32)`",
        "bool": "`x.astype(dm.bool)`",
        "type type_as": "`x.astype(dtype)`",
        "view view_as": "`x.reshape(shape)`",
        "permute": "`x.transpose(axes)`, with a tuple",
        "t": "`x.T`",
        "expand expand_as": "`x.broadcast_to(shape)`",
        "detach": "`x` itself, since tensors record no gradients",
        "backward grad requires_grad requires_grad_": "`net.backward()` and `net.gradients()`, or `dm.Trainer`",
        "dim": "`x.ndim`",
        "numel": "`x.size`",
        "stride": "`x.strides`",
        "is_cuda": "`x.device.type == 'cuda'`",
        "pin_memory": "`dm.empty_pinned(x.shape, x.dtype).assign(x)`",
        "copy_ fill_ fill zero_": "`x.assign(value)`",
        "add add_ sub sub_ mul mul_ div div_ pow": "the operators, such as `x + y` and `x += y`",
        "matmul bmm": "`x @ y`",
        "clamp clamp_": "`x.clip(min, max)`",
        "topk": "`x.top_k(k)`",
        "sort": "`dm.sort(x)` and `dm.argsort(x)`",
        "nonzero": "`dm.nonzero(x)`, which gives one tensor for each axis",
        "index_select": "`x[indices]`",
        "gather": "`x[rows, columns]`, with an index tensor for each axis",
        "scatter scatter_ index_put_ index_copy_": "`x[indices] = values`",
        "scatter_add scatter_add_ index_add index_add_": "`x.add_rows(indices, values)`",
        "masked_select": "`x[mask]`",
        "masked_fill masked_fill_": "`dm.where(mask, value, x)`, or `x[mask] = value`",
        "flip": "`x[::-1]`",
        "split chunk": "slices, such as `x[:n]`",
        "ravel": "`x.flatten()`",
    },
    "dm": {
        "cat concat": "`dm.concatenate(tensors, axis)`",
        "from_numpy as_tensor": "`dm.asarray(array)`",
        "array": "`dm.tensor(data)`",
        "clamp": "`dm.clip(x, min, max)`",
        "topk": "`dm.top_k(x, k)`",
        "pow": "`dm.power(x, y)`",
        "mul sub div": "`dm.multiply()`, `dm.subtract()` and `dm.divide()`",
        "bmm mv": "`x @ y`",
        "reshape transpose flatten squeeze unsqueeze": "the methods, such as `x.reshape(shape)`",
        "normal": "`dm.randn(shape, mean=mean, std=std)`",
        "randint": "`dm.rand(shape, low=low, high=high, dtype=dm.float64).floor().astype(dm.int64)`",
        "randperm": "`dm.rand(n, dtype=dm.float64).argsort()`",
        "float double half": "`dm.float32`, `dm.float64` and `dm.float16`",
        "long int": "`dm.int64` and `dm.int32`",
        "no_grad inference_mode": "`net(x)` as it is, since calling a model records no gradients",
        "autograd": "`net.forward()`, `net.backward()` and `net.gradients()`, or `dm.Trainer`",
    },
    "dm.cuda": {
        "Stream Event CUDAGraph": "`dm.Stream`, `dm.Event` and `dm.Graph`",
        "device set_device": "`with device:`, or `dm.set_default_device(device)`",
        "current_device": "`dm.default_device()`",
        "get_device_name": "`device.name`",
        "empty_cache": "`device.empty_cache()`",
        "memory_allocated": "`device.get('live_bytes')`",
        "manual_seed manual_seed_all": "`dm.manual_seed(seed)`",
    },
    "dm.nn": {
        "CrossEntropyLoss": "`nn.cross_entropy(logits, labels)`",
        "MSELoss": "`nn.mse_loss(output, target)`",
        "Softmax": "`dm.softmax(net(x))`",
        "functional": "the package's functions, such as `dm.relu(x)`",
        "init": "`net.initialize('xavier')`, or `layer.weight = values`",
        "DataParallel": "`dm.Trainer(num_gpus=n)`",
    },
    "net": {
        "eval": "`net(x)`, which always predicts",
        "train": "`net.forward(x)`, which always trains",
        "zero_grad": "`net.backward()` alone, since it overwrites the gradients",
        "named_parameters": "`net.state_dict().items()`",
        "float double half": "`net.to(dtype=...)`",
        "apply children modules": "a loop over the `Sequential`",
    },
}

_OWNERS = {"x": "'Tensor' object", "net": "the model"}


def refuse(owner: str, name: str) -> NoReturn:
    subject = _OWNERS.get(owner) or f"module '{owner.replace('dm', 'devmat')}'"
    ways = "".join(f"; use {way}" for names, way in WAYS[owner].items() if name in names.split())
    raise AttributeError(f"{subject} has no attribute {name!r}{ways}")


def refuser(owner: str) -> Callable[[str], NoReturn]:
    """A module's __getattr__."""
    return lambda name: refuse(owner, name)
