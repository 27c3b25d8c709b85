"""seeds.py TARGET FOLDER: writes a fuzz target's first inputs. Each target has a generator here."""

import io
import json
import math
import struct
import sys
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from unittest import mock


def npy() -> Iterator[bytes]:
    descrs = ["'<f4'", "'>f8'", "u'<f2'", "'|b1'", "'>i2'", "'uint32'", "'|O'", "'<U2'", "[('a', '<i4', (2,))]"]
    shapes = ["()", "(0, 5)", "(2L, 3L)", "(1, 1, 1, 1, 1, 1, 2, 3)"]
    for i, (descr, shape) in enumerate((descr, shape) for descr in descrs for shape in shapes):
        header = f"{{'descr': {descr}, 'fortran_order': {i % 5 == 2}, 'shape': {shape}, }}".ljust(100) + "\n"
        version = i % 3 + 1
        start = b"\x93NUMPY" + struct.pack("<HH" if version == 1 else "<HI", version, len(header))
        yield start + header.encode() + bytes(range(48))


def npz() -> Iterator[bytes]:
    members = list(npy())
    for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        for zip64_from in (0, 1 << 30):
            for count in (0, 1, 3):
                stream = io.BytesIO()
                with mock.patch("zipfile.ZIP64_LIMIT", zip64_from), zipfile.ZipFile(stream, "w", method) as archive:
                    archive.comment = b"note"[:count]
                    for i, name in enumerate(["a.npy", "é/b.npy", "c"][:count]):
                        archive.writestr(name, members[2 + 5 * i])
                yield stream.getvalue()


def safetensors() -> Iterator[bytes]:
    for dtype, size in {"F32": 4, "BF16": 2, "I64": 8, "BOOL": 1, "F8_E4M3": 1}.items():
        header = {
            "__metadata__": {"format": "pt", "é": "\n"} if size > 1 else None,
            "a": {"dtype": "U8", "shape": [], "data_offsets": [0, 1]},
            "b": {"dtype": dtype, "shape": [2, 3], "data_offsets": [1, 1 + 6 * size], "more": [{"x": -1.5}, True]},
            "c": {"dtype": dtype, "shape": [0, 9], "data_offsets": [1, 1]},
        }
        text = json.dumps(header).encode()
        yield struct.pack("<Q", len(text)) + text + bytes(range(1 + 6 * size))


def gguf() -> Iterator[bytes]:
    def text(value: bytes) -> bytes:
        return struct.pack("<Q", len(value)) + value

    items = [
        text(b"general.alignment") + struct.pack("<II", 4, 8),
        text(b"name") + struct.pack("<I", 8) + text("é".encode()),
        text(b"tokens") + struct.pack("<IIQ", 9, 8, 2) + text(b"\0\xff") + text(b""),
        text(b"nested") + struct.pack("<IIQIQ2fIQ?", 9, 9, 2, 6, 2, 0.5, 2, 7, 1, True),
    ]
    for code, row, size in [(0, 2, 8), (30, 3, 6), (2, 32, 18), (8, 64, 68), (14, 256, 210), (10, 256, 84), (99, 1, 1)]:
        header = b"GGUF" + struct.pack("<IQQ", 2 + code % 2, 2, len(items)) + b"".join(items)
        header += (
            text(b"a") + struct.pack("<IQIQ", 1, 2, 26, 0) + text(b"b") + struct.pack("<I2QIQ", 2, row, 2, code, 8)
        )
        yield header + bytes(-len(header) % 8) + bytes(i % 60 for i in range(8 + 2 * size))


def index() -> Iterator[bytes]:
    """For the folder of index_fuzz.cpp, which adds the first brace."""
    for shard in ["1", "./1", "../3", "sub/../../3", "/3", "sub"]:
        notes = {"total_size": 20, "more": [{"x": -1.5}, True, None]}
        yield json.dumps({"metadata": notes, "weight_map": {"a": shard, "c": "sub/2"}}).encode()[1:]


def checkpoint() -> Iterator[bytes]:
    """For the model of checkpoint_fuzz.cpp, as docs/training.md describes the format."""
    parameters = {"0.weight": [2, 3], "1.weight": [2, 2], "1.bias": [2]}
    optimizers = [("", []), ("sgd", []), ("sgd", ["momentum_buffer"]), ("adamw", ["exp_avg", "exp_avg_sq"])]
    for epoch, (kind, moments) in enumerate(optimizers):
        for dtype, code, rows in [("F32", "f", 2), ("F16", "e", 5), ("F32", "f", 1 << 62)]:
            notes: dict[str, object] = {
                "devmat_checkpoint": 1,
                "seed": 7,
                "epoch": epoch,
                "batches": rows,
                "rows": rows,
            }
            tensors = {"trainer.history": ("F64", "d", [epoch, 4]), "trainer.sums": ("F64", "d", [4])}
            header: dict[str, object] = {}
            for name, shape in parameters.items():
                tensors[f"model.{name}"] = (dtype, code, shape)
                tensors |= {f"optimizer.{name}.{moment}": (dtype, code, shape) for moment in moments}
                if kind and name.endswith("weight"):
                    notes |= {f"optimizer.{name}.kind": kind, f"optimizer.{name}.steps": rows}
            data = b""
            for name, (stored, item, shape) in tensors.items():
                start, data = len(data), data + struct.pack(f"<{item}", 0.5) * math.prod(shape)
                header[name] = {"dtype": stored, "shape": shape, "data_offsets": [start, len(data)]}
            header["__metadata__"] = {key: str(value) for key, value in notes.items()}
            text = json.dumps(header, separators=(",", ":")).encode()
            yield struct.pack("<Q", len(text)) + text + data


def device() -> Iterator[bytes]:
    yield from b"cpu cpu(0) /CPU:0 gpu gpu:1 gpu(12) cuda:2147483647 /device:GPU:1".split()
    yield b"/job:localhost/replica:0/task:0/device:GPU:1"


def dlpack() -> Iterator[bytes]:
    """The struct Input of dlpack_fuzz.cpp."""
    for code, bits in [(2, 32), (4, 16), (0, 64), (6, 8)]:
        for shape, strides in [([], []), ([2, 3], [3, 1]), ([4, 1, 2], [-2, 99, 0]), ([0, 3], [1, 1])]:
            layout = struct.pack("<16q", *(shape + [1] * 8)[:8], *(strides + [1] * 8)[:8])
            for old in (0, 1):
                yield layout + struct.pack("<QQIiiiBBH4B", 512, old, 1, 1, 0, len(shape), code, bits, 1, 0, 0, old, old)


GENERATORS: list[Callable[[], Iterator[bytes]]] = [npy, npz, safetensors, gguf, index, checkpoint, device, dlpack]

if __name__ == "__main__":
    target, folder = sys.argv[1], Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate({generator.__name__: generator for generator in GENERATORS}[target]()):
        (folder / f"seed-{number}").write_bytes(seed)
