"""Programs that were written for gpu:N run unchanged on Vulkan. suites.sh runs this with float64 switched off."""

import gzip
import os
import re
import struct
import subprocess
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest

import devmat as dm

ROOT = Path(__file__).parents[3]
BUILD = Path(os.environ["DEVMAT_BUILD_FOLDER"])
IMAGES = Path("/usr/share/datasets/fashion-mnist")


@pytest.fixture(scope="module")
def gpu() -> dm.Device:
    assert dm.try_gpu().get("platform") == "vulkan"
    return dm.gpu()


def output(*command: object) -> str:
    return subprocess.run([str(word) for word in command], check=True, capture_output=True, text=True).stdout


def test_the_readmes_program(gpu: dm.Device, tmp_path: Path) -> None:
    source = tmp_path / "program.c"
    source.write_text(re.search(r"```c\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)[1])
    library = [BUILD / "lib/libdevmat.so", f"-Wl,-rpath,{BUILD}/lib"]
    output("cc", source, "-I", ROOT / "include", *library, "-o", tmp_path / "a")
    assert output(tmp_path / "a") == "7 10 15 22\n"


def test_fashion_mnist_trains_as_on_the_cpu(gpu: dm.Device, tmp_path: Path) -> None:
    count = 1024  # lavapipe is slow
    for file in IMAGES.glob("*-ubyte.gz"):
        header, each = (16, 784) if "images" in file.name else (8, 1)
        with gzip.open(file) as source:
            data = source.read(header + count * each)
        (tmp_path / file.name).write_bytes(gzip.compress(data[:4] + struct.pack(">I", count) + data[8:]))
    on_cpu, on_gpu = (output(BUILD / "bin/example_fashion_mnist", gpus, 1, tmp_path) for gpus in (0, 1))
    assert gpu.name in on_gpu
    expected, actual = (np.array(re.findall(r"(?:loss|accuracy) ([\d.]+)", text), float) for text in (on_cpu, on_gpu))
    assert len(expected) == 4
    np.testing.assert_allclose(actual, expected, atol=2e-3)


def test_what_others_work_out_in_float64_keeps_its_accuracy(gpu: dm.Device) -> None:
    def both(compute: Callable[[dm.Device], dm.Tensor]) -> tuple[np.ndarray, np.ndarray]:
        return compute(gpu).numpy(), compute(dm.cpu()).numpy()

    x = np.random.default_rng(1).normal(size=(3, 64)).astype("f4")
    np.testing.assert_allclose(*both(lambda d: dm.rope(dm.tensor(x, device=d), [5, 100_000, 9_000_000])), atol=1e-6)
    np.testing.assert_allclose(*both(lambda d: dm.arange(-1e3, 1e3, 0.1, device=d)), rtol=2e-7, atol=1e-9)
    large = x * 1e25 + 1e28
    assert dm.std(dm.tensor(large, device=gpu)).item() == pytest.approx(large.astype("f8").std(), rel=1e-6)
    assert dm.sum(dm.full(1 << 20, 0.1, device=gpu)).item() == np.float32(0.1) * 2**20
    np.testing.assert_array_equal(*both(lambda d: dm.rand(999, seed=3, device=d)))
