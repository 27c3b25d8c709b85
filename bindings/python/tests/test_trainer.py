"""The trainer: data, callbacks, Ctrl-C, checkpoints, the display and several GPUs."""

import contextlib
import os
import pty
import re
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import devmat as dm
from devmat import nn
from support import assert_same, run_python

X = dm.randn(50, 4, seed=0)
Y = (X[:, 0] + X[:, 1] > 0).astype("int64")
BATCHES = [(X[start : start + 16], Y[start : start + 16]) for start in range(0, len(X), 16)]
SGD = dm.optim.SGD(lr=0.5)


def model(dropout: float = 0) -> nn.Sequential:
    return nn.Sequential(nn.LazyLinear(8, seed=1), nn.ReLU(), nn.Dropout(dropout), nn.Linear(8, 2, seed=2))


def weights(net: nn.Module) -> list[Any]:
    return [parameter.tolist() for parameter in net.parameters()]


def trainer_on(device: dm.Device, epochs: int, **options: Any) -> dm.Trainer:
    return dm.Trainer(max_epochs=epochs, num_gpus=int(device.is_gpu), **options)


def test_it_learns_and_reports(device: dm.Device, capsys: pytest.CaptureFixture[str]) -> None:
    net, trainer = model(), trainer_on(device, 8, gradient_clip_val=1.0, seed=0)
    history = trainer.fit(
        net, train=(X, Y), val=(X.numpy(), Y.numpy()), batch_size=16, loss="cross_entropy", optimizer=SGD
    )
    assert trainer.devices == [device] == [net.device] and str(device) in repr(trainer)
    assert [len(values) for values in vars(history).values()] == [8] * 4
    assert history.train_loss[-1] < history.train_loss[0] / 2
    logits = net(X.to(device))
    assert history.val_accuracy[-1] == pytest.approx((logits.argmax(1).to("cpu") == Y).mean().item())
    assert history.val_loss[-1] == pytest.approx(nn.cross_entropy(logits, Y.to(device)).item(), rel=1e-5)
    assert capsys.readouterr() == ("", "")


def test_it_uses_the_gpus_that_exist(device: dm.Device) -> None:
    assert dm.Trainer(max_epochs=1, num_gpus=99).devices == dm.try_all_gpus()
    assert dm.Trainer(max_epochs=1).devices == [dm.cpu()]


def test_every_kind_of_data_gives_what_a_plain_loop_does(device: dm.Device) -> None:
    expected = model().to(device)
    for x, y in BATCHES * 2:
        expected.backward(nn.loss_and_gradient("cross_entropy", expected.forward(x.to(device)), y.to(device))[1])
        SGD.step(expected)

    def reusing_its_buffer() -> Iterator[Any]:
        buffer = np.empty((16, 4), "float32")
        for x, y in BATCHES:
            buffer[: len(x)] = x
            yield buffer[: len(x)], y.tolist()

    for data in ((X, Y), BATCHES, reusing_its_buffer):
        net = model()
        trainer_on(device, 2).fit(net, data, batch_size=16, shuffle=False, optimizer=SGD)
        for ours, theirs in zip(net.parameters(), expected.parameters(), strict=True):
            assert_same(ours, theirs.numpy(), 32)


def test_a_pytorch_loader_is_data() -> None:
    torch = pytest.importorskip("torch")
    rows = torch.utils.data.TensorDataset(torch.from_dlpack(X), torch.from_dlpack(Y))
    fits = [
        dm.Trainer(2).fit(model(), data, optimizer=SGD) for data in (torch.utils.data.DataLoader(rows, 16), BATCHES)
    ]
    assert fits[0] == fits[1]


def test_bad_data_and_settings_are_refused() -> None:
    assert len(dm.Trainer(1).fit(model(), iter(BATCHES), optimizer=SGD).train_loss) == 1
    cases: list[tuple[dict[str, Any], type[Exception], str]] = [
        ({"train": iter(BATCHES)}, ValueError, "iterator"),
        ({"train": X}, TypeError, "pair"),
        ({"train": [X, X, X]}, TypeError, "batch 0"),
        ({"train": (X, Y[1:])}, ValueError, "49"),
        ({"train": (X, Y + 5)}, IndexError, "[56]"),
        ({"train": (X * float("inf"), Y)}, dm.StateError, "finite"),
        ({"loss": "hinge"}, ValueError, "cross_entropy"),
        ({"batch_size": 0}, ValueError, "batch_size"),
        ({"optimizer": "sgd"}, TypeError, "optim"),
        ({"optimizer": dm.optim.SGD(lr=-1)}, ValueError, "-1"),
    ]
    for changes, error, words in cases:
        with pytest.raises(error, match=words):
            dm.Trainer(2).fit(model(), **{"train": (X, Y), "optimizer": SGD, **changes})


def test_an_exception_in_the_data_or_a_callback_comes_through(device: dm.Device) -> None:
    def failing() -> Iterator[Any]:
        yield BATCHES[0]
        raise ZeroDivisionError

    net, trainer = model(), trainer_on(device, 2)
    with pytest.raises(ZeroDivisionError):
        trainer.fit(net, failing, optimizer=SGD)
    with pytest.raises(ZeroDivisionError):
        trainer.fit(net, (X, Y), optimizer=SGD, on_epoch=lambda progress: 1 / progress.epoch > 0)
    assert len(trainer.history.train_loss) == 1 and net(X.to(device)).shape == (50, 2)


def test_callbacks_see_each_step_and_may_stop(device: dm.Device) -> None:
    steps: list[dm.Progress] = []
    history = trainer_on(device, 9).fit(
        model(), (X, Y), batch_size=32, optimizer=SGD, on_step=steps.append, on_epoch=lambda at: at.epoch == 1
    )
    assert steps == [dm.Progress(epoch, done, 2) for epoch in (0, 1) for done in (1, 2)]
    assert len(history.train_loss) == 2 and history.val_loss == []


def test_ctrl_c_stops_the_run_and_leaves_the_model_usable(device: dm.Device) -> None:
    net, trainer = model(), trainer_on(device, 2**31 - 1)

    def interrupt() -> None:  # it runs only if the fit lets go of the GIL
        while not trainer.history.train_loss:
            pass
        os.kill(os.getpid(), signal.SIGINT)

    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job ignores it
    try:
        with pytest.raises(KeyboardInterrupt):
            threading.Thread(target=interrupt, daemon=True).start()
            trainer.fit(net, (X, Y), batch_size=16, optimizer=SGD)
    finally:
        signal.signal(signal.SIGINT, earlier)
    assert np.isfinite(net(X.to(device)).numpy()).all()


@pytest.mark.parametrize("data", [(X, Y), BATCHES], ids=["tensors", "iterable"])
def test_a_resumed_run_gives_the_same_bits(device: dm.Device, data: Any, tmp_path: Path) -> None:
    path, options = tmp_path / "run.safetensors", dict[str, Any](batch_size=16, optimizer=dm.optim.AdamW(lr=0.05))
    whole, trainer = model(0.2), trainer_on(device, 3, seed=7)

    def save_midway(progress: dm.Progress) -> None:
        if (progress.epoch, progress.done) == (1, 2):
            trainer.save(path, whole)

    expected = trainer.fit(whole, data, on_step=save_midway, **options)
    resumed, other = model(0.2), trainer_on(device, 3)
    other.load(path, resumed)
    assert other.fit(resumed, data, resume=True, **options) == expected
    assert weights(resumed) == weights(whole)


def test_a_checkpoint_from_a_gpu_opens_with_none(gpu: dm.Device, tmp_path: Path) -> None:
    net, trainer = nn.Linear(4, 2), trainer_on(gpu, 1)
    trainer.fit(net, (X, Y), optimizer=SGD)
    trainer.save(tmp_path / "run", net)
    code = f"""
        import devmat as dm
        net = dm.nn.LazyLinear(2)
        dm.Trainer(1).load("{tmp_path}/run", net)
        print(net.weight.tolist())
    """
    assert run_python(code, CUDA_VISIBLE_DEVICES="") == str(net.weight.tolist())


def test_two_gpus_give_what_one_does(second_gpu: dm.Device) -> None:
    nets = [model(), model()]
    for count, net in enumerate(nets, 1):
        dm.Trainer(2, num_gpus=count).fit(net, (X, Y), batch_size=7, optimizer=SGD)  # the last batch has one row
    for one, two in zip(nets[0].parameters(), nets[1].parameters(), strict=True):
        assert_same(two, one.numpy(), 100)


def test_a_terminal_gets_a_progress_bar() -> None:
    code = (
        "import devmat as dm; x = dm.ones(6, 2);"
        "dm.Trainer(2).fit(dm.nn.Linear(2, 2), (x, x), batch_size=2, loss='mse', optimizer=dm.optim.SGD())"
    )
    ours, theirs = pty.openpty()
    subprocess.run([sys.executable, "-c", code], stderr=theirs, check=True, env=os.environ | {"COLUMNS": "80"})
    os.close(theirs)
    shown = b""
    with open(ours, "rb", buffering=0) as terminal, contextlib.suppress(OSError):  # Linux ends it with an error
        while chunk := terminal.read(4096):
            shown += chunk
    assert shown.startswith(b"training on cpu") and b"epoch 1/2 [########----------------] 1/3" in shown
    assert re.search(rb"\repoch 2/2  train_loss \d\.\d{4}  \d+\.\d s *\r\n$", shown)


def test_the_history_is_plotted(tmp_path: Path) -> None:
    pytest.importorskip("matplotlib")
    history = dm.Trainer(3).fit(model(), (X, Y), (X, Y), optimizer=SGD)
    losses, accuracies = history.plot(tmp_path / "loss.svg").axes
    assert [list(line.get_ydata()) for line in losses.lines + accuracies.lines] == [
        history.train_loss,
        history.val_loss,
        history.train_accuracy,
        history.val_accuracy,
    ]
    assert "<svg" in (tmp_path / "loss.svg").read_text()


def test_fashion_mnist_reaches_its_marks() -> None:
    if not Path("/usr/share/datasets/fashion-mnist").exists():
        pytest.skip("needs Debian's dataset-fashion-mnist")
    example = Path(__file__).parents[3] / "examples/fashion_mnist.py"
    printed = subprocess.run([sys.executable, example], capture_output=True, text=True, check=True).stdout
    softmax, mlp = (
        [float(value) for value in found] for found in re.findall(r"loss (\S+), test accuracy (\S+)", printed)
    )
    assert softmax[0] < 0.46 and mlp[0] < 0.40 and softmax[1] >= 0.81 and mlp[1] >= 0.81


def test_a_callback_changes_the_learning_rate(device: dm.Device) -> None:
    net, expected, optimizer = model(), model(), dm.optim.SGD(lr=0.5)
    trainer_on(device, 1).fit(expected, BATCHES, optimizer=SGD)
    trainer_on(device, 3).fit(net, BATCHES, optimizer=optimizer, on_epoch=lambda _: setattr(optimizer, "lr", 0))
    assert weights(net) == weights(expected)


@pytest.mark.parametrize("stop", [3, 4])
def test_an_iterable_must_reach_the_place_to_resume_from(device: dm.Device, stop: int) -> None:
    net, trainer = model(), trainer_on(device, 1)
    trainer.fit(net, BATCHES, optimizer=SGD, on_step=lambda progress: progress.done == stop)
    for shorter in (BATCHES[:2], iter(BATCHES[:2])):
        with pytest.raises(ValueError, match=f"{stop} batches"):
            trainer.fit(net, shorter, optimizer=SGD, resume=True)
    resumed = trainer.fit(net, iter(BATCHES), optimizer=SGD, resume=True)
    assert resumed == trainer_on(device, 1).fit(model(), BATCHES, optimizer=SGD)


def test_many_quick_epochs_each_get_their_line(capsys: pytest.CaptureFixture[str]) -> None:
    history = dm.Trainer(500).fit(model(), (X, Y), optimizer=SGD, progress_bar=True)
    shown = re.findall(r"epoch (\d+)/500  train_loss (\S+)", capsys.readouterr().err)
    assert shown == [(str(i + 1), f"{loss:.4f}") for i, loss in enumerate(history.train_loss)]
