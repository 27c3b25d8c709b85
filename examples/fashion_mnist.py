"""Trains softmax regression and a small network on Fashion-MNIST. It needs only devmat."""

import argparse
import gzip
import struct
import time
from pathlib import Path

import devmat as dm

FOLDER = Path("/usr/share/datasets/fashion-mnist")  # Debian's dataset-fashion-mnist


def read_idx(path: Path) -> dm.Tensor:
    """An IDX file of bytes is 0, 0, 8, the number of dimensions, their big-endian sizes, and then the elements."""
    content = gzip.decompress(path.read_bytes())
    ndim = content[3]
    return dm.asarray(content)[4 + 4 * ndim :].reshape(struct.unpack_from(f">{ndim}I", content, 4))


def read_part(folder: Path, name: str) -> tuple[dm.Tensor, dm.Tensor]:
    """Pixels from 0 to 1, and labels."""
    images = read_idx(folder / f"{name}-images-idx3-ubyte.gz").astype(dm.float32)
    images /= 255
    return images, read_idx(folder / f"{name}-labels-idx1-ubyte.gz").astype(dm.int64)


def models() -> dict[str, dm.nn.Sequential]:
    nn = dm.nn
    return {
        "softmax regression": nn.Sequential(nn.Flatten(), nn.LazyLinear(10)),
        "MLP 784-256-10": nn.Sequential(nn.Flatten(), nn.LazyLinear(256), nn.ReLU(), nn.Linear(256, 10)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpus", type=int, default=1, help="as many of these as exist are used")
    parser.add_argument("--epochs", type=int, default=10)
    parser.add_argument("--data", type=Path, default=FOLDER, help="the folder with the four gzipped IDX files")
    parser.add_argument("--plot", type=Path, help="a file for the last model's curves; needs matplotlib")
    arguments = parser.parse_args()
    try:
        train, test = read_part(arguments.data, "train"), read_part(arguments.data, "t10k")
    except OSError as error:
        parser.exit(1, f"{error}\nInstall dataset-fashion-mnist, or name the folder that has it with --data.\n")

    for name, net in models().items():
        trainer = dm.Trainer(max_epochs=arguments.epochs, num_gpus=arguments.gpus)
        start = time.perf_counter()
        history = trainer.fit(net, train, test, batch_size=256, optimizer=dm.optim.SGD(lr=0.1))
        seconds = time.perf_counter() - start
        print(f"{name}: train loss {history.train_loss[-1]:.4f}, test accuracy {history.val_accuracy[-1]:.4f}")
        print(f"  {seconds:.2f} s on {', '.join(map(str, trainer.devices))}")
    if arguments.plot:
        history.plot(arguments.plot)


if __name__ == "__main__":
    main()
