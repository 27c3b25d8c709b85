"""Times the Fashion-MNIST example beside the same training in PyTorch eager. docs/training.md has the figures."""

import argparse
import gzip
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import torch

BATCH_SIZE = 256
HIDDEN = {"softmax regression": 0, "MLP 784-256-10": 256}

Result = tuple[float, float, float]  # seconds, train loss, test accuracy
Data = tuple[torch.Tensor, torch.Tensor]


def read_set(folder: Path, name: str) -> Data:
    def elements(file: str, header: int) -> torch.Tensor:
        content = bytearray(gzip.decompress((folder / f"{name}-{file}-ubyte.gz").read_bytes()))
        return torch.frombuffer(content, dtype=torch.uint8, offset=header)

    return elements("images-idx3", 16).reshape(-1, 784) / 255, elements("labels-idx1", 8).long()


def run_pytorch(hidden: int, epochs: int, train: Data, test: Data) -> Result:
    """As lean as an eager loop gets: no DataLoader, and the loss is read once an epoch."""
    torch.manual_seed(0)
    front = [torch.nn.Linear(784, hidden), torch.nn.ReLU()] if hidden else []
    net = torch.nn.Sequential(*front, torch.nn.Linear(hidden or 784, 10))
    optimizer = torch.optim.SGD(net.parameters(), lr=0.1)
    x, y = train
    start = time.perf_counter()
    for _ in range(epochs):
        total = torch.zeros(())
        for rows in torch.randperm(len(x)).split(BATCH_SIZE):
            loss = torch.nn.functional.cross_entropy(net(x.index_select(0, rows)), y.index_select(0, rows))
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            total += loss.detach() * len(rows)
        with torch.no_grad():
            batches = zip(test[0].split(BATCH_SIZE), test[1].split(BATCH_SIZE), strict=True)
            right = sum(int((net(images).argmax(1) == labels).sum()) for images, labels in batches)
    return time.perf_counter() - start, total.item() / len(x), right / len(test[1])


def run_example(program: Path, epochs: int, folder: Path, threads: int) -> list[Result]:
    environment = {**os.environ, "DEVMAT_NUM_THREADS": str(threads)}
    command = [str(program), "0", str(epochs), str(folder)]
    if program.suffix == ".py":
        command = [sys.executable, str(program), "--gpus=0", f"--epochs={epochs}", f"--data={folder}"]
    output = subprocess.check_output(command, env=environment, text=True)
    endings = re.findall(r"train loss (\S+), test accuracy (\S+)\n +(\S+) s", output)
    return [(float(seconds), float(loss), float(accuracy)) for loss, accuracy, seconds in endings]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("example", type=Path, help="the built example_fashion_mnist, or examples/fashion_mnist.py")
    parser.add_argument("--data", type=Path, default=Path("/usr/share/datasets/fashion-mnist"))
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--epochs", type=int, default=10)
    parser.add_argument("--rounds", type=int, default=3, help="the fastest of these counts")
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    train, test = read_set(options.data, "train"), read_set(options.data, "t10k")

    ours, theirs = [], []
    for _ in range(options.rounds):
        ours.append(run_example(options.example, options.epochs, options.data, options.threads))
        theirs.append([run_pytorch(hidden, options.epochs, train, test) for hidden in HIDDEN.values()])
    print(f"{options.epochs} epochs, {options.threads} threads, PyTorch {torch.__version__}")
    for index, name in enumerate(HIDDEN):
        best = [min(results[index] for results in rounds) for rounds in (ours, theirs)]
        print(f"{name}: {best[1][0] / best[0][0]:.2f} times as fast")
        for library, (seconds, loss, accuracy) in zip(("devmat", "PyTorch"), best, strict=True):
            print(f"  {library:8}{seconds:6.2f} s, train loss {loss:.4f}, test accuracy {accuracy:.4f}")


if __name__ == "__main__":
    main()
