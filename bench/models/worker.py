"""worker.py ENGINE MODEL PROMPT NEW: loads a model, and then times one generation for each thread count that it reads.

It imports only its engine, so that its peak memory is that engine's.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

Run = Callable[[int], dict[str, float]]


def devmat(path: str, prompt: int, new: int) -> Run:
    import generate

    import devmat as dm

    with dm.File(path) as file:
        vocabulary = None
        if "tokenizer.ggml.tokens" in file.metadata:  # llama.cpp holds a tokenizer too
            from vocabulary import Vocabulary

            vocabulary = Vocabulary(file.metadata)
        decoder = generate.Decoder(generate.Llama(file, prompt + new, dm.cpu()))

    def run(threads: int, _held: object = vocabulary) -> dict[str, float]:
        dm.set_num_threads(threads)
        return generate.time_once(decoder, prompt, new)

    return run


def llama_cpp(path: str, prompt: int, new: int, flash: bool) -> Run:
    import llama_cpp as peer
    import numpy as np

    # A mapped file would be counted beside the copy that llama.cpp rearranges.
    model = peer.Llama(path, n_ctx=prompt + new, n_batch=prompt, flash_attn=flash, use_mmap=False, verbose=False)
    words = model.n_vocab()

    def step(tokens: list[int]) -> int:
        model.eval(tokens)
        return int(np.ctypeslib.as_array(peer.llama_get_logits_ith(model.ctx, -1), (words,)).argmax())

    def run(threads: int) -> dict[str, float]:
        peer.llama_set_n_threads(model.ctx, threads, threads)
        model.reset()
        start = time.perf_counter()
        token = step([i * 7919 % words for i in range(prompt)])
        middle = time.perf_counter()
        for _ in range(new):
            token = step([token])
        return {
            "prompt_tokens_per_second": prompt / (middle - start),
            "decode_tokens_per_second": new / (time.perf_counter() - middle),
        }

    return run


def peak_bytes() -> int:
    return 1024 * int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])


def main() -> None:
    engine, path, prompt, new = sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4])
    run = devmat(path, prompt, new) if engine == "devmat" else llama_cpp(path, prompt, new, engine.endswith("flash"))
    for line in sys.stdin:
        print(json.dumps(run(int(line)) | {"peak_bytes": peak_bytes()}), flush=True)


if __name__ == "__main__":
    main()
