"""devmat matmul, against NumPy."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from built import Array, Command

A = np.arange(6, dtype="f4").reshape(2, 3)
B = np.arange(12, dtype="f4").reshape(3, 4)


@pytest.fixture(autouse=True)
def operands(tmp_path: Path) -> None:
    np.save(tmp_path / "a.npy", A)
    np.save(tmp_path / "b.npy", B)


def expect_product(path: Path, a: Array, b: Array) -> None:
    """Within the usual growth of float32's rounding errors, of the product in float64."""
    product = np.load(path)
    a, b = a.astype("f8"), b.astype("f8")
    assert (product.dtype, product.shape) == ("f4", (a @ b).shape)
    assert np.all(np.abs(product - a @ b) <= np.sqrt(a.shape[-1]) * np.finfo("f4").eps * (np.abs(a) @ np.abs(b)))


def test_reports_the_device_and_the_time(devmat: Command, tmp_path: Path) -> None:
    report = devmat("matmul", "a.npy", "b.npy", "-o", "c.npy")
    assert report.startswith("(2, 3) @ (3, 4) = (2, 4) float32 on cpu (")
    assert " ms" in report
    expect_product(tmp_path / "c.npy", A, B)


def test_prints_the_product_without_an_output(devmat: Command) -> None:
    assert devmat("matmul", "a.npy", "b.npy").startswith("tensor([[20., 23., 26., 29.],\n")


def test_uses_the_first_gpu_unless_told(on_double: Command, tmp_path: Path) -> None:
    for option, device in {(): "gpu:0 (test double 0", ("-d", "cuda:1"): "gpu:1", ("--device", "CPU"): "cpu"}.items():
        assert f" on {device}" in on_double("matmul", "a.npy", "b.npy", "-o", "c.npy", *option)
        expect_product(tmp_path / "c.npy", A, B)
        (tmp_path / "c.npy").unlink()
    assert " on gpu:1" in on_double("matmul", "a.npy", "b.npy", DEVMAT_DOUBLE_RETAIN_ERROR="46,0")
    assert "cuBLAS is faster" in on_double.run("matmul", "a.npy", "b.npy", DEVMAT_CUBLAS=str(tmp_path)).stderr


def test_named_and_transposed_operands(devmat: Command, tmp_path: Path) -> None:
    safetensors.numpy.save_file({"dense/kernel:0": A.T.copy(), "x": A}, tmp_path / "at 12:30.safetensors")
    np.savez(tmp_path / "only.npz", b=np.asfortranarray(B.T))
    first = "at 12:30.safetensors:dense/kernel:0"
    devmat("matmul", first, "only.npz", "--transpose-a", "--transpose-b", "-o", "c.safetensors")
    np.testing.assert_array_equal(safetensors.numpy.load_file(tmp_path / "c.safetensors")["product"], A @ B)
    assert "name one, as in" in devmat.refuses("matmul", "at 12:30.safetensors", "b.npy")
    assert 'no tensor named "c"' in devmat.refuses("matmul", "a.npy", "only.npz:c")


def test_vectors_and_batches(devmat: Command, tmp_path: Path) -> None:
    for a, b in [(A[0], A[1]), (np.stack([A, -A]), B), (A[:0], B)]:
        np.savez(tmp_path / "x.npz", a=a, b=b)
        devmat("matmul", "x.npz:a", "x.npz:b", "-o", "c.npy")
        expect_product(tmp_path / "c.npy", a, b)


def test_bad_input_gets_a_message_and_writes_nothing(devmat: Command, tmp_path: Path) -> None:
    np.savez(tmp_path / "x.npz", wide=B.astype("f8"), whole=B.astype("i4"), scalar=np.float32(1))
    for arguments, message in {
        ("a.npy",): "inner sizes 3 and 2 differ",
        ("x.npz:wide",): "A is float32 but B is float64",
        ("x.npz:whole",): "B is int32",
        ("x.npz:scalar",): "()",
        ("missing.npy",): "No such file",
        ("b.npy:b",): "has no name",
        ("b.npy", "--device", "gpu:7"): "gpu:7",
        ("b.npy", "--device", "tpu"): '"tpu"',
    }.items():
        assert message in devmat.refuses("matmul", "a.npy", *arguments, "-o", "c.npy")
    assert not (tmp_path / "c.npy").exists()


@pytest.mark.parametrize("prepare", ["true", "mount -t tmpfs none /proc"], ids=["unnamed file", "named file"])
def test_a_full_disk_leaves_the_earlier_file(devmat: Command, tmp_path: Path, prepare: str) -> None:
    """The disk is a small tmpfs, which only the test's own processes see. Without /proc, a save names its new file."""
    (tmp_path / "disk").mkdir()
    np.save(tmp_path / "large.npy", np.ones((300, 300), "f4"))

    def on_small_disk(script: str) -> subprocess.CompletedProcess[str]:
        command = ["unshare", "-rm", "sh", "-c", f"mount -t tmpfs -o size=64k none disk && {script}", devmat.program]
        # The loader needs /proc to follow a path that is relative to the program.
        environment = {**os.environ, "LD_LIBRARY_PATH": str(devmat.program.parent.parent / "lib")}
        return subprocess.run(list(map(str, command)), cwd=tmp_path, env=environment, capture_output=True, text=True)

    if shutil.which("unshare") is None or on_small_disk(prepare).returncode != 0:
        pytest.skip("cannot mount a private tmpfs here")
    result = on_small_disk(
        f'{prepare} && "$0" matmul a.npy b.npy -d cpu -o disk/c.npy >&2 && cp disk/c.npy earlier.npy'
        ' && ! "$0" matmul large.npy large.npy -d cpu -o disk/c.npy && cmp earlier.npy disk/c.npy && ls -A disk'
    )
    assert (result.returncode, result.stdout) == (0, "c.npy\n")
    assert "No space left on device" in result.stderr
    expect_product(tmp_path / "earlier.npy", A, B)


def test_the_weights_of_a_real_model(devmat: Command, minilm: Path, tmp_path: Path) -> None:
    """Every weight matrix, as .npy, times a matrix of the first layer that fits it."""
    weights = {name: w for name, w in safetensors.numpy.load_file(minilm).items() if w.ndim == 2 and w.dtype == "f4"}
    assert len(weights) == 40  # 3 embeddings, 6 in each of 6 layers, and the pooler
    partners = {
        384: weights["encoder.layer.0.attention.self.key.weight"],
        1536: weights["encoder.layer.0.intermediate.dense.weight"],
    }
    kernels = json.loads(devmat("devices", "--json"))["cpu"]["instruction_set"]
    for weight in weights.values():
        np.save(tmp_path / "a.npy", weight)
        np.save(tmp_path / "b.npy", partners[weight.shape[1]])
        assert kernels in devmat("matmul", "a.npy", "b.npy", "-o", "c.npy")
        expect_product(tmp_path / "c.npy", weight, partners[weight.shape[1]])


def test_a_real_model_in_place_on_the_double(on_double: Command, minilm: Path, tmp_path: Path) -> None:
    query, key = (f"encoder.layer.5.attention.self.{part}.weight" for part in ("query", "key"))
    on_double("matmul", f"{minilm}:{query}", f"{minilm}:{key}", "--transpose-b", "-o", "c.npy")
    weights = safetensors.numpy.load_file(minilm)
    expect_product(tmp_path / "c.npy", weights[query], weights[key].T)
