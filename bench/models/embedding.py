"""examples/embed.py beside ONNX Runtime. Only ONNX Runtime pads a batch of mixed lengths."""

from argparse import Namespace
from functools import partial
from pathlib import Path
from typing import Any

import embed
import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from timing import heading, median_seconds, row

import devmat as dm

ONNX_FILES = {"float32": "onnx/model.onnx", "q8_0": "onnx/model_quantized.onnx"}
BATCHES = [(1, 16), (1, 128), (16, 32)]  # sentences, and the tokens of each
TEXT = Path(__file__).resolve().parents[2] / "LICENSE"


def ours(model: embed.MiniLM, batch: list[list[int]]) -> Any:
    return model.forward(batch).numpy()


def theirs(session: onnxruntime.InferenceSession, batch: list[list[int]]) -> Any:
    longest = max(map(len, batch))
    ids = np.array([[*tokens, *[0] * (longest - len(tokens))] for tokens in batch])
    mask = np.sign(ids)
    states = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": ids * 0})[0]
    sums = (mask.astype(np.float32)[:, None] @ states)[:, 0]
    return sums / np.linalg.norm(sums, axis=1, keepdims=True)


def minilm(options: Namespace) -> None:
    folder = embed.folder_of("sentence-transformers/all-MiniLM-L6-v2")
    lines = embed.tokenize(folder, [line for line in TEXT.read_text().splitlines() if line.strip()])
    words = [token for ids in lines for token in ids[1:-1]]
    batches = {
        f"{count} of {length} tokens": [
            [lines[0][0], *words[i * length :][: length - 2], lines[0][-1]] for i in range(count)
        ]
        for count, length in BATCHES
    }
    batches["32 lines of text"] = lines[:32]
    models = {name: embed.MiniLM(folder, name, dm.cpu()) for name in ONNX_FILES}
    heading("MiniLM", "Sentences", "Threads", "ms", "ONNX Runtime", "Ratio", "Least cosine", "ONNX Runtime")
    for name, model in models.items():
        for threads in options.threads:
            dm.set_num_threads(threads)
            settings = onnxruntime.SessionOptions()
            settings.intra_op_num_threads = threads
            settings.add_session_config_entry("session.force_spinning_stop", "1")  # between runs only
            session = onnxruntime.InferenceSession(
                hf_hub_download("Xenova/all-MiniLM-L6-v2", ONNX_FILES[name]), settings
            )
            for label, batch in batches.items():
                calls = [partial(ours, model, batch), partial(theirs, session, batch)]
                exact = ours(models["float32"], batch)
                cosines = [f"{(call() * exact).sum(1).min():.4f}" for call in calls]
                a, b = median_seconds(calls, options.rounds)
                row(name, label, threads, f"{a * 1e3:.1f}", f"{b * 1e3:.1f}", f"{b / a:.2f}", *cosines)
