"""A tokenizer from the vocabulary in a GGUF file's metadata, by way of the tokenizer.json format."""

import itertools
import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from tokenizers import Tokenizer

CONTROL, USER_DEFINED = 3, 4  # types of token that are matched whole
LLAMA_3_WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)


def byte_level(setting: Mapping[str, Any], ids: dict[str, int]) -> dict[str, Any]:
    """The kind of GPT-2, SmolLM and Llama 3. They differ in how they split text into words."""
    words = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": True}
    splits = {
        "gpt-2": [words],
        "smollm": [{"type": "Digits", "individual_digits": True}, words],
        "llama-bpe": [
            {"type": "Split", "pattern": {"Regex": LLAMA_3_WORDS}, "behavior": "Isolated", "invert": False},
            words | {"use_regex": False},
        ],
    }
    split = setting.get("pre", "gpt-2")
    if split not in splits:
        raise ValueError(f"the pre-tokenizer is {split!r}; this example has only {', '.join(splits)}")
    return {
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": splits[split]},
        "model": {"type": "BPE", "vocab": ids, "merges": setting["merges"], "ignore_merges": split == "llama-bpe"},
        "decoder": words,
    }


def sentence_piece(setting: Mapping[str, Any], ids: dict[str, int]) -> dict[str, Any]:
    """The kind of Llama 2 and Mistral. Any two tokens that make a third are merged, the best score first."""
    ranked = sorted(ids, key=lambda token: -setting["scores"][ids[token]])
    cuts = ((token[:i], token[i:]) for token in ranked for i in range(1, len(token)))
    merges = [(a, b) for a, b in cuts if a in ids and b in ids]
    prefix = [{"type": "Prepend", "prepend": "▁"}] if setting.get("add_space_prefix", True) else []
    mark, unmark = ({"type": "Replace", "pattern": {"String": a}, "content": b} for a, b in (" ▁", "▁ "))
    return {
        "normalizer": {"type": "Sequence", "normalizers": [*prefix, mark]},
        "model": {"type": "BPE", "vocab": ids, "merges": merges, "byte_fallback": True},
        "decoder": {"type": "Sequence", "decoders": [unmark, {"type": "ByteFallback"}, {"type": "Fuse"}]},
    }


def make_tokenizer(description: dict[str, Any]) -> Any:
    tokenizer = Tokenizer.from_str(json.dumps(description))
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer  # from tokenizers 1.0 on


class Vocabulary:
    def __init__(self, metadata: Mapping[str, Any]) -> None:
        setting = {key.removeprefix("tokenizer.ggml."): value for key, value in metadata.items()}
        kind = setting.get("model")
        if kind not in ("gpt2", "llama"):
            raise ValueError(f"the tokenizer is {kind!r}; this example has only 'gpt2' and 'llama'")
        tokens = setting["tokens"]
        exactly = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
        whole = [
            {"id": i, "content": tokens[i], "special": code == CONTROL} | exactly
            for i, code in enumerate(setting.get("token_type", []))
            if code in (CONTROL, USER_DEFINED)
        ]
        parts = (byte_level if kind == "gpt2" else sentence_piece)(setting, {text: i for i, text in enumerate(tokens)})
        self.tokenizer = make_tokenizer({"version": "1.0", "added_tokens": whole} | parts)
        has_start = setting.get("add_bos_token", kind == "llama" or setting.get("pre") == "llama-bpe")
        self.start: list[int] = [setting["bos_token_id"]] if has_start else []
        self.ends = {setting.get(f"{end}_token_id") for end in ("eos", "eot", "eom")}

    def encode(self, text: str) -> list[int]:
        ids: list[int] = self.tokenizer.encode(text).ids
        return ids if ids[:1] == self.start else self.start + ids

    def stream(self, tokens: Iterable[int]) -> Iterator[str]:
        """The text of the tokens, up to the model's end mark."""
        pending: list[int] = []  # a character may span several tokens
        for token in itertools.takewhile(lambda token: token not in self.ends, tokens):
            pending.append(token)
            if not (text := self.tokenizer.decode(pending)).endswith("\N{REPLACEMENT CHARACTER}"):
                pending.clear()
                yield text
        yield self.tokenizer.decode(pending)
