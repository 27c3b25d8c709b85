"""Times products on vulkan:0 beside ggml's Vulkan back end: against_ggml.py PATH/libggml-vulkan.so

Both multiply rows by a weight of (outputs, inputs), in alternating rounds, and must agree.
"""

import ctypes
import os
import sys
import time
from collections.abc import Callable
from ctypes import c_bool, c_int, c_int64, c_size_t, c_void_p
from typing import Any

import numpy as np
from numpy.typing import NDArray

import devmat as dm

SHAPES = [(256, 256, 256), (512, 512, 512), (32, 1024, 1024), (1, 2048, 2048)]
ROUNDS = 3

Array = NDArray[Any]
Product = tuple[Callable[[], object], Callable[[], Array]]  # runs it and waits; reads the result


class Parameters(ctypes.Structure):
    _fields_ = (("bytes", c_size_t), ("memory", c_void_p), ("no_alloc", c_bool))


class Ggml:
    def __init__(self, path: str) -> None:
        os.environ["GGML_VK_VISIBLE_DEVICES"] = "0"  # it would pass over a software driver
        self.library = ctypes.CDLL(path)
        self.backend = self.call("backend_vk_init", c_size_t(0))

    def call(self, name: str, *arguments: object) -> c_void_p:
        function = self.library[f"ggml_{name}"]
        function.restype = c_void_p
        return c_void_p(function(*arguments))

    def product(self, rows: Array, weight: Array) -> Product:
        context = self.call("init", Parameters(8 << 20, None, True))
        a, b = (
            self.call("new_tensor_2d", context, c_int(x.dtype == np.float16), *map(c_int64, x.shape[::-1]))
            for x in (weight, rows)
        )
        c = self.call("mul_mat", context, a, b)
        graph = self.call("new_graph", context)
        self.call("build_forward_expand", graph, c)
        self.call("backend_alloc_ctx_tensors", context, self.backend)

        def move(way: str, tensor: c_void_p, x: Array) -> Array:
            self.call(f"backend_tensor_{way}", tensor, c_void_p(x.ctypes.data), c_size_t(0), c_size_t(x.nbytes))
            return x

        move("set", a, weight)
        move("set", b, rows)
        return (
            lambda: self.call("backend_graph_compute", self.backend, graph),
            lambda: move("get", c, np.empty((len(rows), len(weight)), np.float32)),
        )


def our_product(rows: Array, weight: Array, device: dm.Device) -> Product:
    a, b = dm.tensor(rows, device=device), dm.tensor(weight, device=device).T
    c = dm.empty((len(rows), len(weight)), dtype="float32", device=device)

    def run() -> None:
        dm.matmul(a, b, out=c)
        device.synchronize()

    return run, c.numpy


def seconds(run: Callable[[], object]) -> float:
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def main() -> None:
    device, ggml, random = dm.Device("vulkan:0"), Ggml(sys.argv[1]), np.random.default_rng(0)
    print(f"{device.name}, {device.get('type')}, {device.get('driver_version')}")
    print(f"{'dtype':8} {'m':>5} {'n':>5} {'k':>5} {'devmat ms':>10} {'ggml ms':>10} {'ratio':>6}")
    for dtype in ("float32", "float16"):
        for m, n, k in SHAPES:
            rows, weight = (random.normal(size=(size, k)).astype(dtype) for size in (m, n))
            products = [our_product(rows, weight, device), ggml.product(rows, weight)]
            times = np.array([[seconds(run) for run, _ in products] for _ in range(1 + ROUNDS)])
            ours, theirs = times[1:].min(axis=0)
            np.testing.assert_allclose(products[0][1](), products[1][1](), atol=0.05 * k**0.5)
            print(
                f"{dtype:8} {m:5} {n:5} {k:5} {ours * 1e3:10.2f} {theirs * 1e3:10.2f} {theirs / ours:6.2f}", flush=True
            )


if __name__ == "__main__":
    main()
