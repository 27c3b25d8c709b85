"""Layers, losses and optimisers, beside PyTorch."""

import copy
import pickle
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import devmat as dm
from devmat import nn
from support import assert_same


@pytest.fixture(scope="session")
def torch() -> Any:
    return pytest.importorskip("torch")


def every_layer(library: Any, dropout: float = 0.5) -> Any:
    layers = OrderedDict(
        flat=library.Flatten(),
        fc1=library.Linear(6, 8),
        norm=library.LayerNorm(8, eps=1e-3),
        gelu=library.GELU(),
        drop=library.Dropout(dropout),
        block=library.Sequential(library.Linear(8, 7, bias=False), library.Tanh(), library.GELU("tanh")),
        fc2=library.Linear(7, 5),
        relu=library.ReLU(),
        fc3=library.Linear(5, 4),
        sigmoid=library.Sigmoid(),
    )
    return library.Sequential(layers)


def test_safetensors_carry_a_model_both_ways(device: dm.Device, torch: Any, tmp_path: Path) -> None:
    files = pytest.importorskip("safetensors.torch")
    path, x = tmp_path / "net.safetensors", dm.randn(5, 2, 3, seed=1)
    ours, theirs = every_layer(nn).to(device), every_layer(torch.nn).eval()

    def assert_agree() -> None:
        assert_same(ours(x.to(device)), theirs(torch.from_dlpack(x)).detach().numpy(), 16)

    files.save_file(theirs.state_dict(), path)
    ours.load_state_dict(dm.load(path))
    assert_agree()
    dm.save(path, ours.initialize("kaiming", seed=2).state_dict())
    theirs.load_state_dict(files.load_file(path))
    assert_agree()
    assert list(ours.state_dict()) == list(theirs.state_dict())


@pytest.mark.parametrize("loss", ["cross_entropy", "mse"])
@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("SGD", {"lr": 1}),
        ("SGD", {"lr": 0.05, "momentum": 0.9, "weight_decay": 0.01}),
        ("Adam", {}),
        ("Adam", {"lr": 0.01, "betas": (0.8, 0.9), "eps": 1e-6, "weight_decay": 0.1}),
        ("AdamW", {"lr": 0.01}),
    ],
)
def test_twenty_steps_match_pytorch(device: dm.Device, torch: Any, name: str, settings: Any, loss: nn.Loss) -> None:
    torch.manual_seed(0)
    theirs = every_layer(torch.nn, dropout=0).double()
    ours = every_layer(nn, dropout=0).to(device, dm.float64).load_state_dict(theirs.state_dict())
    our_optimizer = getattr(dm.optim, name)(**settings)
    their_optimizer = getattr(torch.optim, name)(theirs.parameters(), **settings)
    for step in range(20):
        x = torch.randn(9, 2, 3, dtype=torch.float64, requires_grad=True)
        y = torch.rand(9, 4, dtype=torch.float64) if loss == "mse" else torch.randint(4, (9,))
        their_optimizer.zero_grad()
        expected = getattr(torch.nn.functional, "mse_loss" if loss == "mse" else loss)(theirs(x), y)
        expected.backward()
        value, gradient = nn.loss_and_gradient(
            loss, ours.forward(dm.tensor(x, device=device)), dm.tensor(y, device=device)
        )
        assert_same(ours.backward(gradient, to_input=True), x.grad.numpy(), 1e5)
        assert value.item() == pytest.approx(expected.item(), rel=1e-10)
        if step % 2:
            norm = torch.nn.utils.clip_grad_norm_(theirs.parameters(), 0.01)
            assert ours.clip_gradients(0.01).item() == pytest.approx(norm.item(), rel=1e-10)
        their_optimizer.step()
        our_optimizer.step(ours)
    for key, parameter in theirs.state_dict().items():
        assert_same(ours.state_dict()[key], parameter.numpy(), 1e6)


def test_a_sequence_is_indexed_named_and_extended(device: dm.Device) -> None:
    net = nn.Sequential(nn.Flatten(), nn.LazyLinear(4), nn.ReLU(), out=nn.Linear(4, 2)).to(device)
    with pytest.raises(dm.StateError):
        net.state_dict()
    x = dm.ones(3, 2, 5, device=device)
    assert net.append(nn.Tanh()) is net and net(x).shape == (3, 2)
    assert (len(net), net.device, net[3].weight.device, net[1].weight.shape) == (5, device, device, (4, 10))
    assert net.out is net["out"] is net[-2] is list(net)[3]
    assert list(net.state_dict()) == ["1.weight", "1.bias", "out.weight", "out.bias"]
    assert_same(net[3:](net[:3](x)), net(x).numpy(), 4)
    assert "(out): Linear" in repr(net)


def test_parameters_are_written_in_place(device: dm.Device) -> None:
    layer = nn.Linear(2, 1, device=device)
    layer.weight = [[1, 2]]
    layer.bias = 0.5
    layer.weight *= 2
    layer.parameters()[0][0, 0] = 3
    assert layer([[1.0, 1.0]]).tolist() == [[7.5]]
    assert nn.Linear(2, 1, bias=False).bias is None


def test_gradients_and_moments_are_public(device: dm.Device) -> None:
    layer = nn.Linear(2, 1, device=device)
    for accumulate in (False, True):
        layer.forward([[1.0, 2.0]])
        assert layer.backward(dm.ones(1, 1, device=device), accumulate=accumulate) is None
    assert layer.gradients()["weight"].tolist() == [[2, 4]]
    optimizer = dm.optim.Adam(betas=(0.5, 0.75))
    optimizer.step(layer)
    assert [layer.to("cpu").moments(order)["weight"].tolist() for order in (1, 2)] == [[[1, 2]], [[1, 4]]]
    optimizer.reset(layer)
    with pytest.raises(dm.StateError):
        layer.moments()


def test_losses(device: dm.Device) -> None:
    output = dm.tensor([[1e4, 0]], device=device)
    assert nn.cross_entropy(output, [1]).item() == 1e4
    assert nn.mse_loss(output, [[10_000, 2]]).item() == 2
    with pytest.raises(IndexError, match="7"):
        nn.cross_entropy(output, [7]).item()


def test_seeds_and_dropout(device: dm.Device) -> None:
    assert nn.Linear(3, 3, seed=1, device=device).weight.tolist() == nn.Linear(3, 3, seed=1).weight.tolist()
    drawn = []
    for _ in range(2):
        dm.manual_seed(3)
        drawn += [nn.Linear(3, 3).weight.tolist(), nn.Linear(3, 3).weight.tolist()]
    assert drawn[0] == drawn[2] != drawn[1] == drawn[3]
    dropout, x = nn.Dropout(0.5).to(device), dm.ones(1, 100, device=device)
    assert dropout(x).tolist() == x.tolist() and set(dropout.forward(x).tolist()[0]) == {0, 2}
    assert dropout.forward(x).tolist() != dropout.forward(x).tolist()


def test_a_mismatch_lists_the_names_and_changes_nothing() -> None:
    net = nn.Sequential(nn.Linear(2, 2), nn.LazyLinear(1))
    before = net[0].bias.tolist()
    good = {"0.weight": np.ones((2, 2)), "0.bias": np.ones(2), "1.weight": np.ones((1, 2)), "1.bias": np.ones(1)}
    with pytest.raises(ValueError) as caught:
        net.load_state_dict({"0.weight": np.ones((3, 2)), "0.bias": np.ones(2), "extra": np.ones(1)}, cast=True)
    assert all(name in str(caught.value) for name in ("0.weight", "1.bias", "extra"))
    with pytest.raises(TypeError, match="cast=True"):
        net.load_state_dict(good)
    assert net[0].bias.tolist() == before
    assert net.load_state_dict(good, cast=True)([[1.0, 1.0]]).tolist() == [[7]]


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda net: pickle.loads(pickle.dumps(net))])
def test_a_copy_is_independent(device: dm.Device, duplicate: Callable[[Any], Any]) -> None:
    net, x = every_layer(nn).append(nn.LazyLinear(2)).to(device, "float64"), dm.ones(1, 6, dtype=float, device=device)
    twin = duplicate(net)
    assert twin(x).tolist() == net(x).tolist() == duplicate(net)(x).tolist()
    twin.fc3.bias += 1
    assert twin(x).tolist() != net(x).tolist()


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda net: pickle.loads(pickle.dumps(net))])
def test_a_copy_of_a_lazy_layer_draws_what_it_was_told_to(duplicate: Callable[[Any], Any]) -> None:
    nested = nn.Sequential(nn.LayerNorm(3), nn.ReLU(), nn.Sequential(nn.LazyLinear(4), nn.Tanh()), nn.LazyLinear(2))
    for net in (nn.LazyLinear(4), nested):
        twin = duplicate(net.initialize("kaiming", seed=5))
        assert twin(dm.eye(3)).tolist() == net(dm.eye(3)).tolist()
    assert len(duplicate(nested).append(nn.ReLU())) == len(nested) + 1


@pytest.mark.parametrize(
    ("target", "name", "value"),
    [
        (nn.Dropout(0.25), "p", 0.25),
        (nn.LayerNorm(2, eps=0.5), "eps", 0.5),
        (nn.GELU("tanh"), "approximate", "tanh"),
        (nn.Linear(2, 3), "in_features", 2),
        (nn.LazyLinear(3), "out_features", 3),
        (nn.Sequential(), "training", None),
        (nn.Sequential(fc=nn.ReLU()), "fc", None),
        (nn.Flatten(), "start_dim", None),
        (dm.optim.SGD(), "learning_rate", None),
        (dm.optim.AdamW(), "momentum", None),
        (dm.Trainer(1), "max_epochs", None),
    ],
)
def test_a_setting_that_would_be_ignored_is_refused(target: object, name: str, value: object) -> None:
    with pytest.raises(dm.UnsupportedError, match=name):
        setattr(target, name, 0)
    assert value is None or getattr(target, name) == value


def test_other_attributes_are_the_users() -> None:
    class Block(nn.Sequential):
        def __init__(self, p: float) -> None:
            super().__init__(nn.Dropout(p))
            self.p = p

    net = nn.Sequential(Block(0.25))
    net.classes = ["cat", "dog"]
    assert (copy.deepcopy(net).classes, net[0].p) == (["cat", "dog"], 0.25)


def test_a_long_sequence_lists_its_parameters_as_it_grows() -> None:
    block = nn.Sequential()
    net = nn.Sequential(*(nn.Linear(1, 1, bias=False) for _ in range(3000)), block=block)
    assert list(net.state_dict()) == [f"{i}.weight" for i in range(3000)]
    block.append(nn.LayerNorm(1), "norm")
    assert list(net.load_state_dict(net.state_dict()).state_dict())[3000:] == ["block.norm.weight", "block.norm.bias"]
    with pytest.raises(dm.UnsupportedError, match="1500"):
        net.append(nn.Sequential(net[1500]))


def test_a_recording_refuses_read_backs_and_unseeded_numbers(device: dm.Device) -> None:
    x = dm.ones(2, device=device)
    with dm.Graph(device) as graph:
        y = x * 2 + dm.rand(2, high=0, seed=1, device=device)
        x += 1
        for read in (dm.Tensor.numpy, dm.Tensor.tolist, dm.Tensor.__dlpack__):
            for tensor in (x, y):
                with pytest.raises(dm.StateError):
                    read(tensor)
        for draw in (dm.rand, dm.randn):
            with pytest.raises(dm.StateError, match="seed"):
                draw(2, device=device)
    graph.replay()
    assert y.numpy().tolist() == [2, 2] and dm.rand(2, device=device).shape == (2,)


def test_many_threads_predict_with_one_model(device: dm.Device) -> None:
    net = nn.Sequential(nn.LazyLinear(16), nn.ReLU(), nn.Linear(16, 2)).to(device)
    inputs = [dm.rand(4, 8, seed=seed, device=device) for seed in range(16)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda x: net(x).tolist(), inputs)) == [net(x).tolist() for x in inputs]


def test_input_on_another_device_is_refused(gpu: dm.Device) -> None:
    with pytest.raises(dm.DeviceMismatchError, match=r"(?=.*cpu)(?=.*gpu:0)"):
        nn.Linear(2, 2).to(gpu)(dm.ones(1, 2))


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: nn.Sequential(nn.ReLU), TypeError, r"ReLU\(\)"),  # type: ignore[arg-type]
        (lambda: nn.Sequential({"a.b": nn.ReLU()}), ValueError, r"a\.b"),
        (lambda: nn.Sequential()[0], IndexError, "0 layers"),
        (lambda: nn.Sequential()["fc"], KeyError, "fc"),
        (lambda: nn.Sequential().fc, AttributeError, "fc"),
        (lambda: setattr(nn.Sequential(), "fc", nn.ReLU()), NotImplementedError, "append"),
        (lambda: nn.Linear(-1, 2), ValueError, "-1"),
        (lambda: nn.Linear(2, 2, initializer="zero"), ValueError, "xavier"),  # type: ignore[arg-type]
        (lambda: nn.Linear(2, 2)(dm.ones(1, 3)), ValueError, "3"),
        (lambda: nn.Linear(2, 2)(np.ones((1, 2))), TypeError, "float64"),
        (lambda: nn.Dropout(1.5), ValueError, r"1\.5"),
        (lambda: nn.LayerNorm(2, eps=0), ValueError, "eps"),
        (lambda: nn.Linear(2, 2).backward(dm.ones(1, 2)), dm.StateError, r"\.forward\(\)"),
    ],
)
def test_bad_input_raises_a_fitting_error(call: Callable[[], object], error: type[Exception], words: str) -> None:
    with pytest.raises(error, match=words):
        call()
