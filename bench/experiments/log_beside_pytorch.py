"""Times `devmat bench log` and the same three loops in PyTorch, in alternating rounds.

python log_beside_pytorch.py PATH_TO_DEVMAT [DEVICE]
"""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

import torch

STEPS = 1000
SIZE = 100
ROUNDS = 5


def pytorch_loops(device: torch.device) -> dict[str, Callable[[], object]]:
    a, b = (torch.rand(SIZE, SIZE, device=device) * 2 - 1 for _ in range(2))
    c = torch.empty_like(a)
    log = torch.empty(STEPS, device=device)

    def read_each() -> object:
        return [torch.linalg.vector_norm(torch.mm(a, b, out=c)).item() for _ in range(STEPS)]

    def read_once() -> object:
        for step in range(STEPS):
            torch.linalg.vector_norm(torch.mm(a, b, out=c), out=log[step])
        return log.cpu()

    # Eager PyTorch has no replay, so its log on the device is the peer of our graph too.
    return {"read one at a time": read_each, "logged on the device": read_once, "replayed as a graph": read_once}


def milliseconds(loop: Callable[[], object]) -> float:
    loop()
    samples = []
    for _ in range(3):
        start = time.perf_counter()
        loop()
        samples.append(1e3 * (time.perf_counter() - start))
    return statistics.median(samples)


def main() -> None:
    device = sys.argv[2] if len(sys.argv) > 2 else "cpu"
    loops = pytorch_loops(torch.device(device.replace("gpu", "cuda")))
    ours: dict[str, list[float]] = {case: [] for case in loops}
    theirs: dict[str, list[float]] = {case: [] for case in loops}
    for _ in range(ROUNDS):
        report = json.loads(subprocess.check_output([sys.argv[1], "bench", "log", "--json", "--device", device]))
        for row in report["rows"]:
            ours[row["case"]].append(row["total_ms"])
            theirs[row["case"]].append(milliseconds(loops[row["case"]]))
        time.sleep(0.3)  # PyTorch's threads spin for a while
    print(report["notes"][0], f"PyTorch {torch.__version__}, {torch.get_num_threads()} threads.")
    for case in loops:
        mine, other = statistics.median(ours[case]), statistics.median(theirs[case])
        print(f"{case:22} devmat {mine:8.2f} ms   PyTorch {other:8.2f} ms   {other / mine:.2f}x")


if __name__ == "__main__":
    main()
