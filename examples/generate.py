"""Streams text from a Llama-family model in a GGUF file, choosing the likeliest token each time.

    python examples/generate.py MODEL.gguf "Once upon a time"
    python examples/generate.py MODEL.gguf --bench 128 64

Text needs the `tokenizers` package.
"""

import argparse
import json
import statistics
import sys
import time
from collections.abc import Iterator
from typing import Any

import devmat as dm

CHUNK = 512  # tokens of a prompt at a time, which bounds the memory
MATRICES = ["attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"]
NORMS = ["attn_norm", "ffn_norm"]


class Llama:
    """The weights, and a cache of keys and values for `capacity` positions."""

    def __init__(self, file: dm.File, capacity: int, device: dm.Device) -> None:
        architecture = file.metadata.get("general.architecture")
        if architecture != "llama":
            raise ValueError(f"the architecture is {architecture!r}; this example has only 'llama'")
        setting = {key.removeprefix("llama."): value for key, value in file.metadata.items()}
        scaling = setting.get("rope.scaling.type", "linear")
        if scaling not in ("none", "linear"):
            raise ValueError(f"the rotary scaling is {scaling!r}; this example has only 'linear' and Llama 3's")
        if setting.get("split.count", 1) > 1:
            raise ValueError("the file is one part of a model; join the parts with `llama-gguf-split --merge`")
        if capacity > setting["context_length"]:
            raise ValueError(f"{capacity} tokens are more than the model's context of {setting['context_length']}")
        blocks = [f"blk.{i}" for i in range(setting["block_count"])]
        known = [f"{block}.{name}" for block in blocks for name in MATRICES + NORMS]
        known += ["token_embd", "output", "output_norm", "rope_freqs"]
        if others := sorted(set(file) - {f"{name}.weight" for name in known}):
            raise ValueError(f"the model has {others[0]!r}, a kind of weight that this example lacks")

        def load(name: str) -> Any:
            name += ".weight"
            if name in file and len(file[name].shape) == 2:
                return file.load_packed(name, device)
            return file.load(name, device).astype(dm.float32, copy=False)

        self.device = device
        self.layers = [{name: load(f"{block}.{name}") for name in MATRICES + NORMS} for block in blocks]
        self.embedding = load("token_embd")
        self.output = load("output") if "output.weight" in file else self.embedding
        self.output_norm = load("output_norm")
        device.empty_cache()

        self.eps = setting["attention.layer_norm_rms_epsilon"]
        self.base = setting.get("rope.freq_base", 1e4)
        self.size = self.layers[0]["attn_q"].shape[0] // setting["attention.head_count"]
        self.rotary = setting.get("rope.dimension_count", self.size)
        self.factors = load("rope_freqs") if "rope_freqs.weight" in file else dm.ones(self.rotary // 2, device=device)
        if scaling == "linear":
            self.factors *= setting.get("rope.scaling.factor") or setting.get("rope.scale_linear") or 1
        dtype = dm.float32 if self.layers[0]["attn_k"].format == "float32" else dm.float16
        shape = (self.layers[0]["attn_k"].shape[0] // self.size, capacity, self.size)
        self.caches = [[dm.empty(shape, dtype=dtype, device=device) for _ in "kv"] for _ in blocks]

    def heads(self, x: dm.Tensor, weight: dm.Packed, positions: dm.Tensor | None = None) -> dm.Tensor:
        """A projection as (tokens, heads, size), turned by the positions if there are any."""
        y = dm.linear(x, weight).reshape((len(x), -1, self.size))
        if positions is not None:
            part = y[..., : self.rotary]
            dm.rope(part, positions[:, None], self.base, interleaved=True, factors=self.factors, out=part)
        return y

    def forward(self, tokens: dm.Tensor, positions: dm.Tensor, keep: int = 1) -> dm.Tensor:
        """Adds the tokens to the cache, and gives the logits that follow the last `keep` of them."""
        x = self.embedding[tokens]
        length = positions[-1] + 1
        for layer, (keys, values) in zip(self.layers, self.caches, strict=True):
            h = dm.rms_norm(x, layer["attn_norm"], self.eps)
            k, v = self.heads(h, layer["attn_k"], positions), self.heads(h, layer["attn_v"])
            dm.write_rows(keys.transpose(0, 1), positions, k.astype(keys.dtype, copy=False))
            dm.write_rows(values.transpose(0, 1), positions, v.astype(values.dtype, copy=False))
            if layer is self.layers[-1]:
                x, h, positions = x[-keep:], h[-keep:], positions[-keep:]
            q = self.heads(h, layer["attn_q"], positions)
            mixed = dm.empty_like(q)
            dm.attention(q.transpose(0, 1), keys, values, length=length, out=mixed.transpose(0, 1))
            dm.gemm(mixed.reshape((len(x), -1)), layer["attn_output"], x, beta=1)
            h = dm.rms_norm(x, layer["ffn_norm"], self.eps)
            gate = dm.linear(h, layer["ffn_gate"], activation="silu")
            gate *= dm.linear(h, layer["ffn_up"])
            dm.gemm(gate, layer["ffn_down"], x, beta=1)
        return dm.linear(dm.rms_norm(x, self.output_norm, self.eps), self.output)


class Decoder:
    """Records one decoding step as a graph. The token and its position stay on the device from step to step."""

    def __init__(self, model: Llama) -> None:
        self.model = model
        self.token = dm.zeros(1, dtype=dm.int64, device=model.device)
        self.position = dm.zeros(1, dtype=dm.int32, device=model.device)
        with dm.Graph(model.device) as self.step:
            dm.argmax(model.forward(self.token, self.position), axis=-1, out=self.token)
            self.position += 1

    def generate(self, prompt: list[int], count: int) -> Iterator[int]:
        tokens = dm.tensor(prompt, device=self.model.device)
        positions = dm.arange(len(prompt), dtype=dm.int32, device=self.model.device)
        for first in range(0, len(prompt), CHUNK):
            logits = self.model.forward(tokens[first : first + CHUNK], positions[first : first + CHUNK])
        dm.argmax(logits, axis=-1, out=self.token)
        self.position[0] = len(prompt)
        for i in range(count):
            if i > 0:
                self.step.replay()
            yield int(self.token.item())


def time_once(decoder: Decoder, prompt: int, new: int) -> dict[str, float]:
    tokens = decoder.generate([i * 7919 % decoder.model.embedding.shape[0] for i in range(prompt)], new + 1)
    start = time.perf_counter()
    times = [time.perf_counter() for _ in tokens]
    return {
        "prompt_tokens_per_second": prompt / (times[0] - start),
        "decode_tokens_per_second": new / (times[-1] - times[0]),
    }


def bench(file: dm.File, prompt: int, new: int, device: dm.Device) -> None:
    decoder = Decoder(Llama(file, prompt + new, device))
    _warm_up, *runs = (time_once(decoder, prompt, new) for _ in range(4))
    print(json.dumps({key: round(statistics.median(run[key] for run in runs), 1) for key in runs[0]}))


def stream_text(file: dm.File, text: str, new: int, device: dm.Device) -> None:
    from vocabulary import Vocabulary

    vocabulary = Vocabulary(file.metadata)
    prompt = vocabulary.encode(text)
    if not prompt:
        raise ValueError("the text is empty; give some for the model to continue")
    tokens = Decoder(Llama(file, len(prompt) + new, device)).generate(prompt, new)
    print(text, end="", flush=True)
    for piece in vocabulary.stream(tokens):
        print(piece, end="", flush=True)
    print()


def count(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", help="a .gguf file")
    task = parser.add_mutually_exclusive_group(required=True)
    task.add_argument("text", nargs="?", help="what the model continues")
    task.add_argument("--bench", nargs=2, type=count, metavar=("PROMPT", "NEW"), help="time this many tokens")
    parser.add_argument("--tokens", type=count, default=128, help="the most new tokens (default: 128)")
    parser.add_argument("--device", help="such as cpu or gpu:1 (default: the first GPU, or else the CPU)")
    options = parser.parse_args()
    try:
        device = dm.Device(options.device) if options.device else dm.try_gpu()
        with dm.File(options.model) as file:
            if file.format != "gguf":
                raise ValueError(f"the file is {file.format}, not GGUF")
            if options.bench:
                bench(file, options.bench[0], options.bench[1], device)
            else:
                stream_text(file, options.text, options.tokens, device)
    except (dm.Error, ValueError) as error:
        sys.exit(f"generate: {error}")
    except KeyError as error:
        sys.exit(f"generate: the file's metadata lacks {error}")


if __name__ == "__main__":
    main()
