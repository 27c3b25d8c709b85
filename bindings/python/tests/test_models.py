"""The examples generate.py, generate.cpp and embed.py on tiny random models, beside the same models in NumPy."""

import json
import math
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import pytest
from safetensors.numpy import save_file

import devmat as dm
from support import Array, assert_same
from test_gguf import write

ROOT = Path(__file__).parents[3]
sys.path.append(str(ROOT / "examples"))
import embed  # noqa: E402
import generate  # noqa: E402
from vocabulary import Vocabulary  # noqa: E402

BYTES = [chr(code) for code in [*range(33, 127), *range(161, 173), *range(174, 324)]]  # as GPT-2 writes them
SHAPES = {"attn_q": (64, 32), "attn_k": (32, 32), "attn_v": (32, 32), "attn_output": (32, 64), "attn_norm": (32,)}
SHAPES |= {"ffn_gate": (96, 32), "ffn_up": (96, 32), "ffn_down": (32, 96), "ffn_norm": (32,)}
PROMPT = [5, 200, 17, 17, 99]


def random_weights(shapes: dict[str, Any]) -> dict[str, Array]:
    random = np.random.default_rng(1)
    return {
        name: (random.normal(size=shape) * (0.3 if len(shape) == 2 else 1)).astype("f4")
        for name, shape in shapes.items()
    }


def write_llama(
    path: Path, architecture: str = "llama", scaling: str = "linear", blocks: str = "F32"
) -> dict[str, Array]:
    shapes = {f"blk.{i}.{name}": shape for i in range(2) for name, shape in SHAPES.items()}
    weights = random_weights(shapes | {"token_embd": (256, 32), "output": (256, 32), "output_norm": (32,)})
    weights["rope_freqs"] = np.arange(1, 9, dtype="f4")
    writer = gguf.GGUFWriter(path, architecture)
    writer.add_context_length(64)
    writer.add_block_count(2)
    writer.add_head_count(4)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_rope_freq_base(100)
    writer.add_rope_scaling_type(gguf.RopeScalingType(scaling))
    writer.add_rope_scaling_factor(2)
    writer.add_tokenizer_model("gpt2")
    writer.add_token_list([*BYTES[:-1], "ab"])
    writer.add_token_merges(["a b"])
    for name, weight in weights.items():
        kind = gguf.GGMLQuantizationType[blocks if weight.ndim == 2 else "F32"]
        writer.add_tensor(f"{name}.weight", gguf.quantize(weight, kind), raw_dtype=kind)
    write(writer)
    return weights


def attend(q: Array, k: Array, v: Array, causal: bool) -> Array:
    """Each is (tokens, heads, size)."""
    scores = np.einsum("qhd,khd->hqk", q, k) / math.sqrt(q.shape[-1])
    shares = np.exp(scores - scores.max(-1, keepdims=True)) * (np.tri(len(q)) if causal else 1)
    return np.asarray(np.einsum("hqk,khd->qhd", shares / shares.sum(-1, keepdims=True), v).reshape(len(q), -1))


def rms(x: Array) -> Array:
    return np.asarray(x / np.sqrt((x * x).mean(-1, keepdims=True) + 1e-5))


def llama_logits(weights: dict[str, Array], tokens: list[int]) -> Array:
    turns = np.exp(1j * np.outer(range(len(tokens)), 100 ** (-np.arange(8) / 8) / weights["rope_freqs"] / 2))[:, None]
    x = weights["token_embd"][tokens].astype(float)
    for i in range(2):
        w = {name: weights[f"blk.{i}.{name}"].T for name in SHAPES}
        q, k, v = ((rms(x) * w["attn_norm"] @ w[f"attn_{part}"]).reshape(len(x), -1, 16) for part in "qkv")
        q, k = ((y.view(complex) * turns).view(float) for y in (q, k))
        x += attend(q, k.repeat(2, 1), v.repeat(2, 1), True) @ w["attn_output"]
        gate, up = (rms(x) * w["ffn_norm"] @ w[f"ffn_{part}"] for part in ("gate", "up"))
        x += gate / (1 + np.exp(-gate)) * up @ w["ffn_down"]
    return np.asarray(rms(x) * weights["output_norm"] @ weights["output"].T)


def greedy(weights: dict[str, Array], count: int) -> list[int]:
    tokens = list(PROMPT)
    for _ in range(count):
        tokens.append(int(llama_logits(weights, tokens)[-1].argmax()))
    return tokens[len(PROMPT) :]


def run_generate(*arguments: object) -> "subprocess.CompletedProcess[str]":
    command = [sys.executable, str(ROOT / "examples/generate.py"), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", env=os.environ | {"PYTHONUTF8": "1"})


def test_both_generators_give_the_greedy_tokens(
    device: dm.Device, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    expected = greedy(write_llama(tmp_path / "m"), 6)
    monkeypatch.setattr(generate, "CHUNK", 3)
    decoder = generate.Decoder(generate.Llama(dm.File(tmp_path / "m"), 11, device))
    assert list(decoder.generate(PROMPT, 6)) == expected and len(set(expected)) > 2
    twin = Path(os.environ.get("DEVMAT_BUILD_FOLDER", ROOT / "build/dev")) / "bin/example_generate"
    assert subprocess.check_output([twin, tmp_path / "m", "6", *map(str, PROMPT)]).split() == [
        b"%d" % token for token in expected
    ]


def test_a_quantised_model_gives_nearly_the_same_logits(device: dm.Device, tmp_path: Path) -> None:
    expected = llama_logits(write_llama(tmp_path / "m", blocks="Q8_0"), PROMPT)
    model = generate.Llama(dm.File(tmp_path / "m"), 5, device)
    logits = model.forward(dm.tensor(PROMPT, device=device), dm.arange(5, device=device), keep=5).numpy()
    assert np.linalg.norm(logits - expected) < 0.1 * np.linalg.norm(expected)


def test_decoding_steps_replay_with_no_transfer_or_wait(gpu: dm.Device, tmp_path: Path) -> None:
    write_llama(tmp_path / "m", blocks="Q4_0")
    decoder = generate.Decoder(generate.Llama(dm.File(tmp_path / "m"), 9, gpu))
    expected = list(decoder.generate(PROMPT, 4))
    next(decoder.generate(PROMPT, 1))
    counters = ["transfers_in", "transfers_out", "host_waits"]
    before = [gpu.get(key) for key in counters]
    for _ in range(3):
        decoder.step.replay()
    assert [gpu.get(key) for key in counters] == before
    assert decoder.token.item() == expected[-1]


def test_the_command_streams_text_times_itself_and_names_what_it_lacks(tmp_path: Path) -> None:
    write_llama(tmp_path / "m")
    assert run_generate(tmp_path / "m", "señor", "--tokens", 9).stdout.removesuffix("\n").partition("señor")[2]
    speeds = json.loads(run_generate(tmp_path / "m", "--bench", 4, 2).stdout)
    assert speeds["prompt_tokens_per_second"] > 0 and speeds["decode_tokens_per_second"] > 0
    for name, change in [("'mamba'", {"architecture": "mamba"}), ("'yarn'", {"scaling": "yarn"})]:
        write_llama(tmp_path / "m", **change)
        result = run_generate(tmp_path / "m", "a")
        assert result.returncode == 1 and name in result.stderr and "Traceback" not in result.stderr


def test_a_sentence_piece_vocabulary_merges_by_score_and_falls_back_to_bytes() -> None:
    scores = {"<s>": 0, "</s>": 0, "▁": -9, "a": -9, "b": -9, "▁a": -2, "ab": -1} | {
        f"<0x{i:02X}>": 0 for i in range(256)
    }
    setting = {"model": "llama", "tokens": list(scores), "scores": list(scores.values()), "bos_token_id": 0}
    setting |= {"eos_token_id": 1, "token_type": [3, 3] + [1] * 5 + [6] * 256}
    vocabulary = Vocabulary({f"tokenizer.ggml.{key}": value for key, value in setting.items()})
    assert vocabulary.encode("ab aé") == [0, 2, 6, 5, 7 + 0xC3, 7 + 0xA9]
    assert "".join(vocabulary.stream([5, 7 + 0xC3, 7 + 0xA9, 1, 3])) == " aé"


def test_embeddings_are_those_of_bert_whatever_shares_the_batch(device: dm.Device, tmp_path: Path) -> None:
    layer = "encoder.layer.0."
    dense = {f"{layer}attention.self.{part}": (32, 32) for part in ("query", "key", "value")}
    dense |= {
        f"{layer}attention.output.dense": (32, 32),
        f"{layer}intermediate.dense": (64, 32),
        f"{layer}output.dense": (32, 64),
    }
    norms = {f"{name}.LayerNorm": (32,) for name in ("embeddings", f"{layer}attention.output", f"{layer}output")}
    tables = {f"embeddings.{name}_embeddings.weight": (9, 32) for name in ("word", "position", "token_type")}
    w = random_weights(
        tables
        | {
            f"{name}.{part}": shape[:dims]
            for name, shape in (dense | norms).items()
            for part, dims in [("weight", 2), ("bias", 1)]
        }
    )
    save_file(w, tmp_path / "model.safetensors")
    config = {"model_type": "bert", "hidden_act": "gelu", "num_attention_heads": 4, "num_hidden_layers": 1}
    (tmp_path / "config.json").write_text(json.dumps(config | {"layer_norm_eps": 1e-5}))

    def linear(x: Array, name: str) -> Any:
        return x @ w[f"{layer}{name}.weight"].T + w[f"{layer}{name}.bias"]

    def norm(x: Array, name: str) -> Any:
        return rms(x - x.mean(-1, keepdims=True)) * w[f"{name}.LayerNorm.weight"] + w[f"{name}.LayerNorm.bias"]

    def alone(ids: list[int]) -> Any:
        words, places, kinds = (w[name] for name in tables)
        x = norm(words[ids] + places[: len(ids)] + kinds[0], "embeddings")
        q, k, v = (linear(x, f"attention.self.{part}").reshape(-1, 4, 8) for part in ("query", "key", "value"))
        x = norm(x + linear(attend(q, k, v, False), "attention.output.dense"), f"{layer}attention.output")
        h = linear(x, "intermediate.dense")
        x = norm(x + linear(h * (1 + np.vectorize(math.erf)(h / 2**0.5)) / 2, "output.dense"), f"{layer}output")
        return x.sum(0) / np.linalg.norm(x.sum(0))

    batch = [[1, 2, 3], [4, 5, 6], [7], [8, 1, 1, 0, 2]]
    expected = np.array([alone(ids) for ids in batch], "f4")
    assert_same(embed.MiniLM(tmp_path, "float32", device).forward(batch), expected, roundings=50)
    assert (embed.MiniLM(tmp_path, "q8_0", device).forward(batch).numpy() * expected).sum(1).min() > 0.999


def test_a_length_or_positions_may_be_plain_numbers(device: dm.Device) -> None:
    x = dm.tensor([[1.0, 0.0], [3.0, 0.0], [math.nan, 0.0]], device=device)
    assert dm.attention(x[:2] * 0, x, x, length=2).tolist() == [[1, 0], [2, 0]]
    assert_same(dm.rope(x[:2], [0, 1]), np.array([[1, 0], [3 * math.cos(1), 3 * math.sin(1)]], "f4"), roundings=2)
