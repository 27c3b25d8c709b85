"""GGUF files, as the gguf package writes them and as they get damaged."""

import struct
from pathlib import Path

import gguf
import numpy as np
import pytest

import devmat as dm
from support import assert_same
from test_quantized import HALVES, gguf_type, random_blocks


def write(writer: gguf.GGUFWriter) -> None:
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def text(value: str) -> bytes:
    return struct.pack("<Q", len(value.encode())) + value.encode()


def entry(name: str, shape: list[int], code: int = 0, offset: int = 0) -> bytes:
    return text(name) + struct.pack(f"<I{len(shape)}QIQ", len(shape), *shape[::-1], code, offset)


def by_hand(items: list[bytes], entries: list[bytes], data: int = 0, version: int = 3) -> bytes:
    header = b"GGUF" + struct.pack("<IQQ", version, len(entries), len(items)) + b"".join(items + entries)
    return header + bytes(-len(header) % 32 + data)


@pytest.mark.parametrize("alignment", [8, 32, 256])
def test_tensors_and_blocks_read_as_written(device: dm.Device, tmp_path: Path, alignment: int) -> None:
    writer = gguf.GGUFWriter(tmp_path / "m", "test")
    writer.add_custom_alignment(alignment)
    plain = {name: np.arange(30).reshape(2, 3, 5).astype(name) for name in ["f4", "f2", "f8", "i1", "i2", "i4", "i8"]}
    blocks = {name: random_blocks(name, 19, 512) for name in HALVES}
    for name, array in plain.items():
        writer.add_tensor(name, array)
    for name, array in blocks.items():
        writer.add_tensor(name, array, raw_dtype=gguf_type(name))
    writer.add_tensor("bf16", gguf.quantize(np.eye(2, 3, dtype="f4"), gguf_type("bf16")), raw_dtype=gguf_type("bf16"))
    writer.add_tensor("experts", random_blocks("q8_0", 6, 32).reshape(2, 3, -1), raw_dtype=gguf_type("q8_0"))
    write(writer)

    loaded = dm.load(tmp_path / "m", device)
    assert list(loaded) == [*plain, *blocks, "bf16", "experts"]
    for name, array in plain.items():
        assert_same(loaded[name], array)
    for name, array in blocks.items():
        assert (loaded[name].format, loaded[name].device) == (name, device)
        assert_same(loaded[name].dequantize(), gguf.dequantize(array, gguf_type(name)))
    assert (loaded["bf16"].dtype, loaded["bf16"].tolist()) == (dm.bfloat16, [[1, 0, 0], [0, 1, 0]])
    assert loaded["experts"].shape == (2, 3, 32)
    with dm.File(tmp_path / "m") as file:
        info = file["q6_k"]
        assert (file.format, info.dtype, info.weight_format, info.shape, info.nbytes) == (
            "gguf",
            None,
            "q6_k",
            (19, 512),
            19 * 420,
        )
        assert file.load_packed("bf16", device).format == "bfloat16"


def test_metadata_keeps_its_types(tmp_path: Path) -> None:
    expected = {"uint8": 255, "int8": -128, "uint16": 65535, "int16": -2, "uint32": 2**32 - 1, "int32": -3}
    others = {"uint64": 2**64 - 1, "int64": -(2**63), "float32": 0.5, "float64": 0.1, "bool": True, "string": "é\n"}
    arrays = {"tokens": ["a", "\0", "▁é"], "scores": [0.5, -1.0], "flags": [True, False], "nested": [[1, 2], [3]]}
    writer = gguf.GGUFWriter(tmp_path / "m", "test")
    for kind, value in (expected | others).items():
        getattr(writer, f"add_{kind}")(kind, value)
    for key, items in arrays.items():
        writer.add_array(key, items)  # type: ignore[arg-type]
    write(writer)
    assert repr(dm.File(tmp_path / "m").metadata) == repr({"general.architecture": "test"} | expected | others | arrays)

    odd = [text("bytes") + struct.pack("<IIQQB", 9, 8, 1, 1, 0xFF), text("none") + struct.pack("<IIQ", 9, 6, 0)]
    assert dm.File(by_hand(odd, [], version=2)).metadata == {"bytes": ["\udcff"], "none": []}


def test_an_unknown_block_type_is_listed_by_name() -> None:
    content = by_hand([], [entry("a", [2, 256], 10), entry("b", [3], 0, 192), entry("c", [8], 777, 224)], 232)
    listed = [(info.stored_dtype, info.nbytes, bool(info.problem)) for info in dm.File(content).values()]
    assert listed == [("Q2_K", 168, True), ("F32", 12, False), ("type 777", 8, True)]
    with pytest.raises(dm.UnsupportedError, match=r'"a" \(devmat lacks Q2_K.*"c" \(devmat lacks type 777'):
        dm.load(content)
    assert list(dm.load(content, skip_unreadable=True)) == ["b"]


DAMAGED = {
    "version 1": by_hand([], [], version=1),
    "big-endian": by_hand([], [], version=3 << 24),
    "tensors are past the limit": b"GGUF" + struct.pack("<IQQ", 3, 2**60, 0),
    "truncated": by_hand([text("a") + struct.pack("<IIQ", 9, 12, 2**62)], []),
    "type 13": by_hand([text("a") + struct.pack("<IB", 13, 0)], []),
    "levels of nesting": by_hand([text("a") + struct.pack("<I", 9) + struct.pack("<IQ", 9, 1) * 99], []),
    "power of 2": by_hand([text("general.alignment") + struct.pack("<II", 4, 0)], []),
    'key "a" comes twice': by_hand([text("a") + struct.pack("<IB", 0, 0)] * 2, []),
    'name "a" comes twice': by_hand([], [entry("a", [1]), entry("a", [1], offset=32)], 36),
    "overlaps": by_hand([], [entry("a", [9]), entry("b", [1], offset=32)], 64),
    "offset 4, with an alignment of 32": by_hand([], [entry("a", [1], offset=4)], 64),
    "rows of 33, but Q8_0 comes in blocks of 32": by_hand([], [entry("a", [32, 33], 8)], 2048),
    "overflows": by_hand([], [entry("a", [2**40, 2**40], 8)]),
    "needs 4.0 TiB": by_hand([], [entry("a", [2**20, 2**20])]),
    "65 dimensions": by_hand([], [entry("a", [1] * 65)], 4),
}


@pytest.mark.parametrize("cause", DAMAGED)
def test_damage_is_refused_with_its_cause(cause: str) -> None:
    with pytest.raises(dm.FormatError, match=cause):
        dm.File(DAMAGED[cause])


def test_a_file_cut_anywhere_is_refused() -> None:
    content = by_hand([text("name") + struct.pack("<I", 8) + text("x")], [entry("a", [2, 32], 2)], 36)
    assert dm.load(content)["a"].shape == (2, 32)
    for size in range(len(content)):
        with pytest.raises(dm.FormatError):
            dm.File(content[:size])
