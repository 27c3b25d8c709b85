"""Whether examples/generate.py computes the same model as transformers and llama.cpp do."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import generate
import llama_cpp
import model_files
import torch
from timing import heading, row
from transformers import AutoModelForCausalLM, AutoTokenizer
from vocabulary import Vocabulary

import devmat as dm

PAGE = " ".join((Path(__file__).resolve().parents[2] / "LICENSE").read_text().split())
PAGE_TOKENS = 512
PROMPTS = [
    "The three laws of motion are",
    "<|im_start|>user\nWhat is 1234 + 56, señor? 🙂<|im_end|>\n<|im_start|>assistant\n",
]
NEW_TOKENS = 48


def perplexity(logits: Any, tokens: list[int]) -> float:
    return float(torch.nn.functional.cross_entropy(torch.as_tensor(logits)[:-1], torch.tensor(tokens[1:])).exp())


def quality(options: Namespace) -> None:
    folder = model_files.smollm_folder()
    reference: Any = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32, use_kernels=False)
    tokenizer = AutoTokenizer.from_pretrained(folder)
    with dm.File(model_files.smollm("F32")) as file:
        vocabulary, decoder = Vocabulary(file.metadata), generate.Decoder(generate.Llama(file, 256, dm.cpu()))
    for text in PROMPTS:
        prompt = tokenizer(text, return_tensors="pt").input_ids
        theirs = reference.generate(prompt, max_new_tokens=NEW_TOKENS, do_sample=False)[0].tolist()
        ours = vocabulary.encode(text)
        ours += list(decoder.generate(ours, len(theirs) - len(ours)))
        if ours != theirs:
            raise SystemExit(f"the greedy tokens differ:\ndevmat       {ours}\ntransformers {theirs}")
        print(f"float32 gives the same {len(ours)} greedy tokens as transformers")

    tokens = vocabulary.encode(PAGE)[:PAGE_TOKENS]
    heading("SmolLM2", "Perplexity", "llama.cpp", "Difference")
    for name in options.formats:
        path = model_files.smollm(name)
        with dm.File(path) as file:
            logits = generate.Llama(file, len(tokens), dm.cpu()).forward(
                dm.tensor(tokens), dm.arange(len(tokens)), len(tokens)
            )
        peer = llama_cpp.Llama(str(path), n_ctx=len(tokens), logits_all=True, verbose=False)
        peer.eval(tokens)
        a, b = perplexity(logits.numpy(), tokens), perplexity(peer.scores[: len(tokens)], tokens)
        row(name, f"{a:.3f}", f"{b:.3f}", f"{a / b - 1:+.2%}")
