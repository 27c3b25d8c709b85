"""Makes the GGUF files that the benchmarks read, once."""

import ctypes
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from huggingface_hub import snapshot_download

import devmat as dm

FOLDER = Path(__file__).resolve().parents[2] / ".deps" / "models"
FORMATS = ("Q8_0", "Q4_0", "Q4_K_M")
SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"

# Width, feed-forward width, heads, key heads, and enough layers to leave any cache.
LARGE = {"1B": (2048, 8192, 32, 8, 6), "3B": (3072, 8192, 24, 8, 4), "8B": (4096, 14336, 32, 8, 2)}
LARGE_VOCABULARY = 1024


def smollm_folder() -> Path:
    return Path(snapshot_download(SMOLLM, allow_patterns=["*.json", "model.safetensors"]))


def start(path: Path, config: Mapping[str, Any]) -> gguf.GGUFWriter:
    path.parent.mkdir(parents=True, exist_ok=True)
    writer = gguf.GGUFWriter(path.with_suffix(".part"), "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_vocab_size(config["vocab_size"])
    return writer


def finish(writer: gguf.GGUFWriter, path: Path) -> None:
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    path.with_suffix(".part").rename(path)


def convert_smollm(path: Path) -> None:
    folder = smollm_folder()
    config = json.loads((folder / "config.json").read_bytes())
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    ids, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    control = {token["id"] for token in tokenizer["added_tokens"]}
    writer = start(path, config)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(ids, key=ids.get))
    writer.add_token_types([3 if i in control else 1 for i in range(len(ids))])
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    half = config["hidden_size"] // config["num_attention_heads"] // 2
    for name, tensor in dm.load(folder / "model.safetensors").items():
        weight = tensor.astype(dm.float32, copy=False).numpy()
        if "q_proj" in name or "k_proj" in name:  # GGUF keeps the two elements of a rotary pair together
            weight = weight.reshape(-1, 2, half, weight.shape[1]).swapaxes(1, 2).reshape(weight.shape)
        writer.add_tensor(str(names.get_name(name, try_suffixes=(".weight",))), weight)
    finish(writer, path)


def smollm(weight_format: str) -> Path:
    """In F32, or as llama.cpp quantises it."""
    path = FOLDER / f"smollm2-{weight_format}.gguf"
    if not path.exists() and weight_format == "F32":
        convert_smollm(path)
    elif not path.exists():
        import llama_cpp

        options = llama_cpp.llama_model_quantize_default_params()
        options.ftype = getattr(llama_cpp, f"LLAMA_FTYPE_MOSTLY_{weight_format}")
        part = path.with_suffix(".part")
        if llama_cpp.llama_model_quantize(bytes(smollm("F32")), bytes(part), ctypes.byref(options)) != 0:
            raise RuntimeError(f"llama.cpp could not write {path}")
        part.rename(path)
    return path


def random_blocks(shape: tuple[int, int], name: str, random: np.random.Generator) -> Any:
    weights, size = gguf.GGML_QUANT_SIZES[gguf.GGMLQuantizationType[name]]
    blocks = random.integers(0, 1 << 16, (shape[0], shape[1] // weights, size // 2), np.uint16)
    signs = random.integers(0, 2, (*blocks.shape[:2], 1), np.uint16) << 15
    scales = slice(-1, None) if name == "Q6_K" else slice(0, 2 if name == "Q4_K" else 1)
    blocks[..., scales] = signs | np.float16(2e-4).view(np.uint16)
    return blocks.reshape(shape[0], -1).view(np.uint8)


def large(size: str, weight_format: str) -> Path:
    """A few random layers with the shapes of a Llama 3 model of that size."""
    path = FOLDER / f"random-{size}-{weight_format}.gguf"
    if path.exists():
        return path
    width, inner, heads, key_heads, layers = LARGE[size]
    config = {"hidden_size": width, "intermediate_size": inner, "num_hidden_layers": layers, "rope_theta": 5e5}
    config |= {"num_attention_heads": heads, "num_key_value_heads": key_heads, "rms_norm_eps": 1e-5}
    writer = start(path, config | {"max_position_embeddings": 8192, "vocab_size": LARGE_VOCABULARY})
    writer.add_tokenizer_model("none")
    random = np.random.default_rng(0)
    keys = width // heads * key_heads
    shapes = {"attn_q": (width, width), "attn_k": (keys, width), "attn_v": (keys, width), "attn_output": (width, width)}
    shapes |= {"ffn_gate": (inner, width), "ffn_up": (inner, width), "ffn_down": (width, inner)}
    matrices = {f"blk.{i}.{name}": shape for i in range(layers) for name, shape in shapes.items()}
    for name, shape in (matrices | {"token_embd": (LARGE_VOCABULARY, width)}).items():
        # Q4_K_M has more bits for these two, in half of its layers.
        wide = weight_format == "Q4_K_M" and name.endswith(("attn_v", "ffn_down")) and int(name.split(".")[1]) % 2 == 0
        blocks = "Q6_K" if wide else weight_format.removesuffix("_M")
        writer.add_tensor(
            f"{name}.weight", random_blocks(shape, blocks, random), raw_dtype=gguf.GGMLQuantizationType[blocks]
        )
    for name in ["output_norm", *(f"blk.{i}.{part}_norm" for i in range(layers) for part in ("attn", "ffn"))]:
        writer.add_tensor(f"{name}.weight", np.ones(width, np.float32))
    finish(writer, path)
    return path
