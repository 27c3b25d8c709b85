"""Models in several .safetensors files, opened by their index."""

import json
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

import devmat as dm

WEIGHT_MAP = {"c": "two.safetensors", "a": "one.safetensors", "b": "./one.safetensors"}


@pytest.fixture
def folder(tmp_path: Path) -> Path:
    """As in Hugging Face's cache, each file is a link to another folder."""
    (tmp_path / "model").mkdir()
    save_file({"a": np.full(1, 1.0), "b": np.full(1, 2.0)}, tmp_path / "one.safetensors")
    save_file({"c": np.full(1, 3.0), "a": np.full(1, -1.0), "unlisted": np.full(1, 4.0)}, tmp_path / "two.safetensors")
    for name in ("one.safetensors", "two.safetensors"):
        (tmp_path / "model" / name).symlink_to(tmp_path / name)
    (tmp_path / "blobs").mkdir()
    (tmp_path / "model/index.json").symlink_to(tmp_path / "blobs/index")
    return tmp_path / "model"


def index(folder: Path, weight_map: object, encoding: str = "utf-8") -> Path:
    content = {"metadata": {"total_size": 24, "note": "é" * 600}, "weight_map": weight_map}
    (folder / "index.json").write_text(json.dumps(content, indent=2), encoding, newline="\r\n")
    return folder / "index.json"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_an_index_opens_the_whole_model(
    folder: Path, device: dm.Device, encoding: str, monkeypatch: pytest.MonkeyPatch
) -> None:
    file = dm.File(index(folder, WEIGHT_MAP, encoding))
    assert (file.format, file.metadata["total_size"]) == ("safetensors", "24")
    assert [(name, x.item()) for name, x in file.load_all(device).items()] == [
        ("c", 3),
        ("a", 1),
        ("b", 2),
        ("unlisted", 4),
    ]
    monkeypatch.chdir(folder)
    assert dm.load("index.json", name="b").item() == 2


@pytest.mark.parametrize(
    "name", ["../one.safetensors", "sub/../../one.safetensors", "..\\one.safetensors", "C:one", "", "."]
)
def test_a_shard_is_named_inside_the_folder(folder: Path, name: str) -> None:
    for shard in (name, str(folder.parent / "one.safetensors")):
        with pytest.raises(dm.FormatError, match="not a file inside its folder"):
            dm.File(index(folder, {"a": shard}))


def test_a_broken_model_is_refused_with_its_cause(folder: Path) -> None:
    (folder / "pointer").write_text("version https://git-lfs.github.com/spec/v1\n")
    for weight_map, cause in [
        ({"z": "one.safetensors"}, '"z" in the shard "one.safetensors", which lacks it'),
        ({"a": "pointer"}, 'the shard "pointer": the file is a Git LFS pointer'),
        ({"a": "index.json"}, "not a .safetensors"),
        ({"a": "one.safetensors\0"}, "shard's name"),
        ({"a": 1}, "must be an object that gives a file's name"),
        (["a"], "must be an object that gives a file's name"),
    ]:
        with pytest.raises(dm.FormatError, match=cause):
            dm.File(index(folder, weight_map))
    with pytest.raises(dm.NotFoundError, match='the shard "three"'):
        dm.File(index(folder, {"a": "three"}))
    with pytest.raises(dm.FormatError, match="UTF-16"):
        dm.File(index(folder, WEIGHT_MAP, "utf-16"))
    content = index(folder, WEIGHT_MAP).read_bytes()
    with pytest.raises(dm.FormatError, match="open it by its path"):
        dm.File(content)
    with pytest.raises(dm.FormatError, match="not valid JSON"):
        dm.File(content[:-9])
