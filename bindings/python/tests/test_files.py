"""Files, beside NumPy and the safetensors package."""

import io
import json
import struct
import zipfile
from pathlib import Path

import numpy as np
import pytest

import devmat as dm
from support import DTYPES, assert_same

ARRAYS = {f"layer/{dtype}": np.arange(6).reshape(2, 3).astype(dtype) for dtype in DTYPES}


def test_npy(device: dm.Device, tmp_path: Path) -> None:
    path = tmp_path / "é.npy"
    array = np.arange(6.0).reshape(2, 3)
    dm.save(path, dm.tensor(array, device=device).T)
    np.testing.assert_array_equal(np.load(path), array.T)
    np.save(path, np.asfortranarray(array.astype(">f8")))
    loaded = dm.load(str(path), device=device)
    assert loaded.device == device
    assert_same(loaded, array)
    assert_same(dm.load(path.read_bytes()), array)


@pytest.mark.parametrize("compress", [False, True])
def test_npz(device: dm.Device, tmp_path: Path, compress: bool) -> None:
    path = tmp_path / "a.npz"
    dm.save(path, {name: dm.tensor(array, device=device) for name, array in ARRAYS.items()}, compress=compress)
    with np.load(path) as theirs, device:
        ours = dm.load(path)
        assert list(theirs) == list(ours) == list(ARRAYS)
        for name, array in ARRAYS.items():
            assert_same(ours[name], array)
            assert ours[name].device == device and np.array_equal(theirs[name], array)


def test_safetensors(device: dm.Device, tmp_path: Path) -> None:
    safetensors = pytest.importorskip("safetensors.numpy")
    path = tmp_path / "a.safetensors"
    dm.save(path, ARRAYS)
    np.testing.assert_equal(safetensors.load_file(path), ARRAYS)
    safetensors.save_file(ARRAYS, path, metadata={"by": "é"})
    with dm.File(path) as file:
        assert (file.format, file.metadata, set(file)) == ("safetensors", {"by": "é"}, set(ARRAYS))
        info = file["layer/int16"]
        assert (info.dtype, info.stored_dtype, info.shape, info.nbytes) == (dm.int16, "I16", (2, 3), 12)
        assert_same(file.load("layer/bool", device), ARRAYS["layer/bool"])
    with pytest.raises(dm.StateError, match="closed"):
        file.load("layer/bool")
    dm.save(tmp_path / "no-suffix", {"x": [1, 2]}, metadata={"a": "b"}, format="safetensors")
    assert dm.File(tmp_path / "no-suffix").metadata == {"a": "b"}


def test_an_unsupported_tensor_is_skipped_only_on_request() -> None:
    entries = {
        "odd": {"dtype": "F8_E4M3", "shape": [1], "data_offsets": [0, 1]},
        "plain": {"dtype": "U8", "shape": [1], "data_offsets": [1, 2]},
    }
    header = json.dumps(entries).encode()
    content = struct.pack("<Q", len(header)) + header + b"\1\2"
    with pytest.raises(dm.UnsupportedError, match=r"odd.*F8_E4M3.*skip_unreadable=True"):
        dm.load(content)
    assert {name: x.tolist() for name, x in dm.load(content, skip_unreadable=True).items()} == {"plain": [2]}
    assert dm.File(content)["odd"].dtype is None


@pytest.mark.parametrize("fault", ["bzip2", "header", "data"])
def test_an_unreadable_member_is_skipped_only_on_request(tmp_path: Path, fault: str) -> None:
    path = tmp_path / "a.npz"
    with zipfile.ZipFile(path, "w") as archive:
        for name, value in (("good", 1), ("bad", 0x0123456789ABCDEF)):
            member = io.BytesIO()
            np.save(member, np.int64(value))
            content = member.getvalue()[: 20 if (name, fault) == ("bad", "header") else None]
            archive.writestr(f"{name}.npy", content, zipfile.ZIP_BZIP2 if (name, fault) == ("bad", "bzip2") else None)
    if fault == "data":
        path.write_bytes(path.read_bytes().replace(struct.pack("<q", 0x0123456789ABCDEF), bytes(8)))
    with pytest.raises(dm.Error, match='"bad"'):
        dm.load(path)
    assert list(dm.load(path, skip_unreadable=True)) == ["good"]


def test_python_floats_are_saved_whole(tmp_path: Path) -> None:
    numbers = {"time": 1767000000.5, "losses": [[0.1, 1e-50]], "step": 2**60 + 1, "mean": np.float64(0.1)}
    dm.save(tmp_path / "a.safetensors", numbers)  # type: ignore[arg-type]
    assert {name: x.tolist() for name, x in dm.load(tmp_path / "a.safetensors").items()} == numbers
    dm.save(tmp_path / "a.npy", [0.1])
    assert np.load(tmp_path / "a.npy").tolist() == [0.1]


def test_errors(tmp_path: Path) -> None:
    path = tmp_path / "a.npz"
    with pytest.raises(FileNotFoundError, match=r"a\.npz"):
        dm.load(path)
    with pytest.raises(ValueError, match="HTML"):
        dm.load(b"<!DOCTYPE html><html></html>")
    with pytest.raises(ValueError, match="dict"):
        dm.save(path, dm.ones(1))
    with pytest.raises(ValueError, match="NUL"):
        dm.save(f"{path}\0.npy", dm.ones(1))
    with pytest.raises(ValueError, match="NUL"):
        dm.save(path, {"a\0b": dm.ones(1)})
    with pytest.raises(TypeError, match="strings"):
        dm.save(path, {1: dm.ones(1)})  # type: ignore[dict-item]
    with pytest.raises(OSError, match="missing"):
        dm.save(tmp_path / "missing/a.npy", dm.ones(1))
    assert list(tmp_path.iterdir()) == []
    dm.save(path, {"x": dm.ones(1)})
    with pytest.raises(KeyError, match="y"):
        dm.load(path, name="y")


def test_file_objects_are_read_and_written(device: dm.Device, tmp_path: Path) -> None:
    x = dm.arange(6, device=device).reshape(2, 3).T
    stream = io.BytesIO()
    stream.write(b"head")
    dm.save(stream, x)
    assert np.load(io.BytesIO(stream.getvalue()[4:])).tolist() == x.tolist()
    stream.seek(4)
    assert dm.load(stream, device).tolist() == x.tolist()

    with (tmp_path / "all.npz").open("wb") as file:
        with pytest.raises(TypeError):
            dm.save(file, {"x": x, "bad": "text"})
        assert file.tell() == 0
        dm.save(file, {"x": x})
    with (tmp_path / "all.npz").open("rb") as again, dm.File(again) as opened:
        assert (opened.format, opened.load("x").tolist()) == ("npz", x.tolist())
    for call in (dm.load, lambda text: dm.save(text, x)):
        with pytest.raises(TypeError, match="open as text"):
            call(io.StringIO())  # type: ignore[arg-type]
