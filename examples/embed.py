"""Prints a JSON line with the MiniLM embedding of each sentence: a vector of length 1.

    python examples/embed.py "A cat sits on the mat." "The stock market fell."
    python examples/embed.py --format q8_0 < sentences.txt

It needs the `tokenizers` package, and `huggingface_hub` to download the model.
"""

import argparse
import itertools
import json
import sys
from collections.abc import Iterator
from pathlib import Path

from vocabulary import make_tokenizer

import devmat as dm

BATCH_TOKENS = 1024
MOST_TOKENS = 256  # the model was trained on no more

Linear = tuple[dm.Packed, dm.Tensor]


class MiniLM:
    """A BERT encoder with mean pooling. A batch has no padding: its sentences' tokens lie end to end."""

    def __init__(self, folder: Path, weight_format: str, device: dm.Device) -> None:
        config = json.loads((folder / "config.json").read_bytes())
        if (config["model_type"], config["hidden_act"]) != ("bert", "gelu"):
            raise ValueError(f"the model is {config['model_type']} with {config['hidden_act']}, not bert with gelu")
        self.device, self.heads, self.eps = device, config["num_attention_heads"], config["layer_norm_eps"]
        with dm.File(folder / "model.safetensors") as file:

            def load(name: str) -> dm.Tensor:
                tensor: dm.Tensor = file.load(name, device)
                return tensor.astype(dm.float32, copy=False)

            def linear(*names: str) -> Linear:
                weight, bias = (dm.concatenate([load(f"{n}.{part}") for n in names]) for part in ("weight", "bias"))
                return dm.quantize(weight, "q8_0") if weight_format == "q8_0" else dm.pack_weight(weight), bias

            def norm(name: str) -> tuple[dm.Tensor, dm.Tensor]:
                return load(f"{name}.LayerNorm.weight"), load(f"{name}.LayerNorm.bias")

            self.words = load("embeddings.word_embeddings.weight")
            self.places = load("embeddings.position_embeddings.weight")
            self.places += load("embeddings.token_type_embeddings.weight")[0]
            self.norm = norm("embeddings")
            self.layers = [
                (
                    linear(*(f"{layer}.attention.self.{part}" for part in ("query", "key", "value"))),
                    linear(f"{layer}.attention.output.dense"),
                    norm(f"{layer}.attention.output"),
                    linear(f"{layer}.intermediate.dense"),
                    linear(f"{layer}.output.dense"),
                    norm(f"{layer}.output"),
                )
                for layer in (f"encoder.layer.{i}" for i in range(config["num_hidden_layers"]))
            ]

    def forward(self, batch: list[list[int]]) -> dm.Tensor:
        runs, first = [], 0  # neighbours of one length share a call
        for length, sentences in itertools.groupby(batch, len):
            runs.append((slice(first, first := first + length * len(list(sentences))), length))
        x = self.words[dm.tensor([token for ids in batch for token in ids], device=self.device)]
        x += self.places[dm.tensor([place for ids in batch for place in range(len(ids))], device=self.device)]
        x = dm.layer_norm(x, *self.norm, self.eps)
        width = x.shape[1]
        for qkv, output, first_norm, up, down, second_norm in self.layers:
            projected, mixed = dm.linear(x, *qkv), dm.empty_like(x)
            for rows, length in runs:
                shape = (-1, length, 3, self.heads, width // self.heads)
                q, k, v = projected[rows].reshape(shape).transpose((2, 0, 3, 1, 4))
                dm.attention(q, k, v, causal=False, out=mixed[rows].reshape(shape[:2] + shape[3:]).transpose(1, 2))
            x += dm.linear(mixed, *output)
            x = dm.layer_norm(x, *first_norm, self.eps)
            x += dm.linear(dm.linear(x, *up, activation="gelu"), *down)
            x = dm.layer_norm(x, *second_norm, self.eps)
        sums = dm.concatenate([x[rows].reshape((-1, length, width)).sum(axis=1) for rows, length in runs])
        return sums / dm.norm(sums, axis=1, keepdims=True)


def batches(sentences: list[list[int]]) -> Iterator[list[list[int]]]:
    batch: list[list[int]] = []
    tokens = 0
    for ids in sentences:
        if tokens + len(ids) > BATCH_TOKENS:
            yield batch
            batch, tokens = [], 0
        batch.append(ids)
        tokens += len(ids)
    if batch:
        yield batch


def folder_of(model: str) -> Path:
    if Path(model).is_dir():
        return Path(model)
    from huggingface_hub import snapshot_download

    return Path(snapshot_download(model, allow_patterns=["config.json", "tokenizer.json", "model.safetensors"]))


def tokenize(folder: Path, sentences: list[str]) -> list[list[int]]:
    description = json.loads((folder / "tokenizer.json").read_bytes()) | {"padding": None, "truncation": None}
    lists = [encoding.ids for encoding in make_tokenizer(description).encode_batch(sentences)]
    if cut := sum(len(ids) > MOST_TOKENS for ids in lists):
        print(f"embed: {cut} of the sentences were cut to the model's {MOST_TOKENS} tokens", file=sys.stderr)
    return [ids[:-1][: MOST_TOKENS - 1] + ids[-1:] for ids in lists]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sentences", nargs="*", help="by default, the lines of standard input")
    parser.add_argument("--format", choices=("float32", "q8_0"), default="float32", help="of the weights")
    parser.add_argument("--model", default="sentence-transformers/all-MiniLM-L6-v2", help="a name or a folder")
    parser.add_argument("--device", help="such as cpu or gpu:1 (default: the first GPU, or else the CPU)")
    options = parser.parse_args()
    try:
        folder = folder_of(options.model)
        model = MiniLM(folder, options.format, dm.Device(options.device) if options.device else dm.try_gpu())
        for batch in batches(tokenize(folder, options.sentences or [line.rstrip("\n") for line in sys.stdin])):
            for row in model.forward(batch).tolist():
                print(json.dumps([round(value, 7) for value in row]))
    except (dm.Error, OSError, ValueError) as error:
        sys.exit(f"embed: {error}")


if __name__ == "__main__":
    main()
