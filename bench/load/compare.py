"""Times loading a real model beside the safetensors package and NumPy, at its own size and at ten times that.

usage: python bench/load/compare.py build/release/lib/libdevmat.so [--model FILE] [--runs N] [--only TEXT]

Every load is the first of a new process, so no allocator has memory cached; the file is in the page cache. A load ends
when one byte of every page has been read, because a reader that maps the file has done nothing until then.
"""

import argparse
import ctypes
import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from ctypes import byref, c_void_p
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

Loader = Callable[[Path], list[Any]]


def devmat_loader(library: Path, threads: int) -> Loader:
    c = ctypes.CDLL(str(library))
    c.devmat_tensor_data.restype = c_void_p
    c.devmat_file_tensor_bytes.restype = ctypes.c_int64
    c.devmat_last_error.restype = ctypes.c_char_p

    def check(status: int) -> None:
        if status != 0:
            raise RuntimeError(c.devmat_last_error().decode())

    def load(path: Path) -> list[Any]:
        check(c.devmat_set_num_threads(threads))
        file = c_void_p()
        check(c.devmat_file_open(bytes(path), byref(file)))
        tensors = (c_void_p * c.devmat_file_tensor_count(file))()
        check(c.devmat_file_load_all(file, len(tensors), c.devmat_cpu(), None, tensors))
        spans = [
            (c.devmat_tensor_data(c_void_p(t)), c.devmat_file_tensor_bytes(file, i)) for i, t in enumerate(tensors)
        ]
        c.devmat_file_release(file)
        return [np.frombuffer((ctypes.c_char * size).from_address(data), np.uint8) for data, size in spans]

    return load


def loaders(library: Path, suffix: str) -> dict[str, Loader]:
    """The first is the peer that the ratios refer to."""
    ours = {"devmat": devmat_loader(library, 0), "devmat, 1 thread": devmat_loader(library, 1)}
    if suffix == ".npz":
        return {"numpy.load": lambda path: list(np.load(path).values())} | ours
    peers: dict[str, Loader] = {"safetensors.numpy": lambda path: list(safetensors.numpy.load_file(path).values())}
    try:
        from safetensors.torch import load_file
    except ImportError:
        return peers | ours
    peers["safetensors.torch, mapped"] = lambda path: [t.numpy() for t in load_file(path).values()]
    peers["safetensors.torch, copied"] = lambda path: [t.clone().numpy() for t in load_file(path).values()]
    return peers | ours


def peak_bytes() -> int:
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024


def measure(load: Loader, path: Path) -> tuple[float, int, int]:
    """Seconds, the growth of the peak resident size and a checksum, in a process of its own."""
    context = get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def child() -> None:
        before = peak_bytes()
        start = time.perf_counter()
        arrays = load(path)
        checksum = sum(int(array.reshape(-1).view(np.uint8)[::4096].sum()) for array in arrays)
        sender.send((time.perf_counter() - start, peak_bytes() - before, checksum))

    process = context.Process(target=child)
    process.start()
    sender.close()
    result: tuple[float, int, int] = receiver.recv()
    process.join()
    return result


def write_file(model: Path, path: Path) -> None:
    arrays: dict[str, Any] = safetensors.numpy.load_file(model)
    if path.stem == "x10":
        arrays = {f"{copy}.{name}": array for copy in range(10) for name, array in arrays.items()}
    if path.suffix == ".safetensors":
        safetensors.numpy.save_file(arrays, path)
    else:
        (np.savez_compressed if path.stem == "deflated" else np.savez)(path, **arrays)


def files(model: Path, only: str) -> Iterator[Path]:
    for name in ("x1.safetensors", "x10.safetensors", "stored.npz", "deflated.npz"):
        if only not in name:
            continue
        with tempfile.TemporaryDirectory() as folder:
            # In another process, so that this one's heap has no free memory for its children to inherit.
            writer = get_context("fork").Process(target=write_file, args=(model, Path(folder, name)))
            writer.start()
            writer.join()
            os.sync()
            yield Path(folder, name)


def report(library: Path, path: Path, runs: int) -> None:
    readers = loaders(library, path.suffix)
    # A virtual machine may hand idle memory back to its host, and fetching it again costs more than the load. So each
    # reader's runs follow one another, after one that is not counted.
    results = {name: [measure(load, path) for _ in range(runs + 1)][1:] for name, load in readers.items()}
    if len({checksum for each in results.values() for _, _, checksum in each}) != 1:
        raise RuntimeError("the readers disagree")
    seconds = {name: statistics.median(result[0] for result in each) for name, each in results.items()}
    print(f"{path.name}, {path.stat().st_size / 1e6:.0f} MB")
    for name, median in seconds.items():
        ratio = next(iter(seconds.values())) / median
        print(f"  {name:26} {median * 1e3:8.1f} ms  {ratio:5.2f}x the first  peak +{results[name][-1][1] / 1e6:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("library", type=Path)
    parser.add_argument("--model", type=Path, help="a .safetensors file; by default all-MiniLM-L6-v2 is downloaded")
    parser.add_argument("--runs", type=int, default=5, help="the median of this many is reported")
    parser.add_argument("--only", default="", help="only the files whose names have this text, such as x10")
    arguments = parser.parse_args()
    if arguments.model is None:
        from huggingface_hub import hf_hub_download

        arguments.model = Path(hf_hub_download("sentence-transformers/all-MiniLM-L6-v2", "model.safetensors"))
    print(f"safetensors {safetensors.__version__}, NumPy {np.__version__}, {os.cpu_count()} processors")
    for path in files(arguments.model, arguments.only):
        report(arguments.library.resolve(), path, arguments.runs)


if __name__ == "__main__":
    main()
