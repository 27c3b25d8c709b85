"""We read what NumPy and the safetensors package write, and they read what we write."""

import io
import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import safetensors
import safetensors.numpy
from built import Array, Command, Library, RefusedError

DTYPES = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"]


def samples() -> dict[str, Any]:
    random = np.random.default_rng(3)
    shapes = [(), (0, 3), (5,), (2, 3, 4)]
    arrays = {f"{dtype}/{shape}": random.uniform(0, 100, shape).astype(dtype) for dtype in DTYPES for shape in shapes}
    return arrays | {"größe:0": random.integers(0, 9, 700_001)}


def expect_same(actual: Array, expected: Array) -> None:
    np.testing.assert_array_equal(actual, expected.astype(expected.dtype.newbyteorder("=")), strict=True)


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_we_read_npy(library: Library, tmp_path: Path, version: tuple[int, int]) -> None:
    for array in samples().values():
        for variant in (array, array.copy(order="F"), array.astype(array.dtype.newbyteorder(">"))):
            with (tmp_path / "a.npy").open("wb") as file:
                np.lib.format.write_array(file, variant, version)
            expect_same(library.load(tmp_path / "a.npy"), array)


class Unseekable(io.BytesIO):
    """zipfile then puts each member's sizes after its data."""

    def seek(self, *_: int) -> int:
        raise OSError


def test_we_read_named_files_whatever_they_are_called(library: Library, tmp_path: Path) -> None:
    arrays = samples()
    for name, write in {"stored": np.savez, "deflated": np.savez_compressed}.items():
        for kind in (io.BytesIO, Unseekable):
            stream = kind()
            write(stream, **arrays)
            (tmp_path / f"{name}-{kind.__name__}.safetensors").write_bytes(stream.getvalue())
    safetensors.numpy.save_file(arrays, tmp_path / "model.npy")
    for path in tmp_path.iterdir():
        for name, array in arrays.items():
            expect_same(library.load(path, name), array)


def test_numpy_reads_our_npy(library: Library, tmp_path: Path) -> None:
    for array in samples().values():
        library.save(tmp_path / "a.npy", array)
        expect_same(np.load(tmp_path / "a.npy"), array)


@pytest.mark.parametrize("compress", [False, True])
@pytest.mark.parametrize("arrays", [samples(), {}], ids=["full", "empty"])
def test_numpy_reads_our_npz(library: Library, tmp_path: Path, arrays: dict[str, Array], compress: bool) -> None:
    library.save_named(tmp_path / "a.npz", arrays, compress)
    with np.load(tmp_path / "a.npz") as archive:
        assert list(archive) == list(arrays)
        assert all((member.compress_type == zipfile.ZIP_DEFLATED) == compress for member in archive.zip.infolist())
        for name, array in arrays.items():
            expect_same(archive[name], array)


def test_an_npz_with_more_members_than_a_plain_zip_can_count(library: Library, tmp_path: Path) -> None:
    library.save_named(tmp_path / "a.npz", {str(i): np.array(i) for i in range(66_000)})
    with np.load(tmp_path / "a.npz") as archive:
        assert len(archive) == 66_000
        assert archive["65999"] == library.load(tmp_path / "a.npz", "65999") == 65_999


def test_safetensors_reads_ours(library: Library, tmp_path: Path) -> None:
    arrays = samples()
    library.save_named(tmp_path / "a.safetensors", arrays, note='two\nlines, "é"')
    with safetensors.safe_open(tmp_path / "a.safetensors", "np") as file:
        assert file.metadata() == {"note": 'two\nlines, "é"'}
        assert sorted(file.keys()) == sorted(arrays)
        for name, array in arrays.items():
            expect_same(file.get_tensor(name), array)


def peer_reads(path: Path) -> dict[str, Array | None]:
    """Each tensor of a file; None for one that is no array of a type that we have."""
    if path.suffix == ".safetensors":
        types = {"BOOL": "?", "BF16": "u2"} | {f"{code[0].upper()}{8 * int(code[1])}": code for code in DTYPES[1:]}
        return {
            name: np.frombuffer(t["data"], types[t["dtype"]]).reshape(t["shape"]) if t["dtype"] in types else None
            for name, t in safetensors.deserialize(path.read_bytes())
        }
    try:
        loaded = np.load(path)
    except ValueError:  # a pickle
        return {"": None}
    arrays = dict(loaded) if path.suffix == ".npz" else {"": loaded}
    return {name: array if array.dtype.kind in "biuf" else None for name, array in arrays.items()}


@pytest.mark.filterwarnings("ignore:Reading .* required additional header parsing")
def test_other_projects_files(library: Library, devmat: Command, public_files: Path) -> None:
    paths = [path for path in public_files.iterdir() if path.suffix in (".npy", ".npz", ".safetensors")]
    assert paths
    for path in paths:
        expected = peer_reads(path)
        assert {entry["name"] for entry in json.loads(devmat("inspect", "--json", path))["tensors"]} == set(expected)
        for name, array in expected.items():
            if array is None:
                with pytest.raises(RefusedError, match=r"Python objects|structured|strings|F8_E"):
                    library.load(path, name)
            else:
                expect_same(library.load(path, name), array)


def test_a_real_model(library: Library, minilm: Path) -> None:
    for name, array in safetensors.numpy.load_file(minilm).items():
        expect_same(library.load(minilm, name), array)
