"""Times products with quantised and half-type weights beside llama.cpp's. docs/quantized.md has the method."""

import argparse
import itertools
import statistics
import time
from collections.abc import Callable

import ggml
import numpy as np

import devmat as dm

# The (outputs, inputs) of a transformer layer's weights.
LAYERS = {
    name: [(width, width), (keys, width), (keys, width), (width, width), (wide, width), (wide, width), (width, wide)]
    for name, (width, keys, wide) in {
        "135M": (576, 192, 1536),
        "1B": (2048, 512, 8192),
        "8B": (4096, 1024, 14336),
    }.items()
}
FORMATS = ["q8_0", "q4_0", "q4_k", "q5_k", "q6_k", "q5_0", "q5_1", "float16", "bfloat16"]


def shapes_of(layer: str) -> list[tuple[int, int]]:
    if layer in LAYERS:
        return LAYERS[layer]
    outputs, inputs = layer.split("x")
    return [(int(outputs), int(inputs))]


def median_seconds(contenders: list[Callable[[], object]], seconds: float) -> list[float]:
    """They take turns. Each turn starts after the other's threads have gone to sleep."""
    times: list[list[float]] = [[] for _ in contenders]
    end = time.perf_counter() + seconds
    while not times[0] or time.perf_counter() < end:
        for run, own in zip(contenders, times, strict=True):
            time.sleep(0.01)
            turn = time.perf_counter() + seconds / 8
            while True:
                start = time.perf_counter()
                run()
                own.append(time.perf_counter() - start)
                if time.perf_counter() > turn:
                    break
    return [statistics.median(own) for own in times]


def recorded(products: list[tuple[dm.Tensor, dm.Packed]]) -> tuple[Callable[[], object], dm.Tensor]:
    results = [dm.zeros((len(x), len(weight))) for x, weight in products]
    with dm.Graph() as graph:
        for (x, weight), result in zip(products, results, strict=True):
            dm.linear(x, weight, out=result)
    return graph.replay, results[-1]


def compare(layer: str, name: str, rows: int, threads: int, options: argparse.Namespace) -> str | None:
    shapes = shapes_of(layer)
    if name.endswith("_k") and any(inputs % 256 for _, inputs in shapes):
        return None
    random = np.random.default_rng(0)
    x = {inputs: random.standard_normal((rows, inputs), np.float32) for _, inputs in shapes}
    some = {inputs: ggml.quantize(random.standard_normal((16, inputs), np.float32), name) for inputs in x}
    pairs = [(x[inputs], np.resize(some[inputs], (outputs, some[inputs].shape[1]))) for outputs, inputs in shapes]
    # A few rows meet each weight once in a model, so the weights must not fit in the caches.
    size = sum(blocks.nbytes for _, blocks in pairs)
    copies = -(-options.megabytes * 2**20 // size // rows)
    pairs *= copies

    dm.set_num_threads(threads)
    tensors = {inputs: dm.tensor(values) for inputs, values in x.items()}
    products = [(tensors[a.shape[1]], dm.Packed.frombytes(b, (len(b), a.shape[1]), name)) for a, b in pairs]
    ours, result = recorded(products)
    theirs = ggml.Products(pairs, name, threads)
    contenders = [ours, theirs.run]
    if "float" in name and rows == 1:
        contenders.append(recorded([(a, dm.pack_weight(weight.dequantize())) for a, weight in products])[0])
    seconds = median_seconds(contenders, options.seconds)
    expected = theirs.last_result()
    theirs.close()
    if np.linalg.norm(result.numpy() - expected) > 0.02 * np.linalg.norm(expected):
        raise SystemExit(f"the results of {layer} in {name} with {rows} rows differ")

    operations = 2 * rows * copies * sum(outputs * inputs for outputs, inputs in shapes)
    amount, unit = (size * copies, "GB/s") if rows == 1 else (operations, "Gop/s")
    speeds = " | ".join(f"{amount / each / 1e9:.1f} {unit}" for each in seconds[:2])
    to_float32 = f" ({seconds[2] / seconds[0]:.2f}x our float32)" if seconds[2:] else ""
    return f"| {layer} | {name} | {rows} | {threads} | {speeds} | {seconds[1] / seconds[0]:.2f}x{to_float32} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--layers", nargs="+", default=["135M", "1B"], help="135M, 1B, 8B, or OUTPUTSxINPUTS")
    parser.add_argument("--formats", nargs="+", default=FORMATS, choices=FORMATS)
    parser.add_argument("--rows", nargs="+", type=int, default=[1, 128])
    parser.add_argument("--threads", nargs="+", type=int, default=sorted({1, int(dm.cpu().get("threads"))}))
    parser.add_argument("--seconds", type=float, default=1, help="for each line")
    parser.add_argument("--megabytes", type=int, default=128, help="of weights for one row; well above the caches")
    options = parser.parse_args()
    print(f"{dm.cpu().get('name')}\n\n| Layer | Format | Rows | Threads | devmat | llama.cpp | Ratio |\n{'|---' * 7}|")
    for rows, layer, name, threads in itertools.product(options.rows, options.layers, options.formats, options.threads):
        if line := compare(layer, name, rows, threads, options):
            print(line, flush=True)


if __name__ == "__main__":
    main()
