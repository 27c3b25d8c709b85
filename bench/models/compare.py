"""Times the example models on the CPU beside llama.cpp, PyTorch and ONNX Runtime. `./dev bench models` runs it."""

import argparse
import importlib

import model_files

import devmat as dm

# Each is a function of this module, which is imported only if it is asked for.
PARTS = {
    "smollm": "generation",
    "large": "generation",
    "attention": "attention",
    "minilm": "embedding",
    "quality": "quality",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--threads", nargs="+", type=int, default=sorted({1, dm.get_num_threads()}))
    parser.add_argument("--formats", nargs="+", default=model_files.FORMATS, help="such as Q8_0 or Q5_K_M")
    parser.add_argument("--sizes", nargs="+", choices=model_files.LARGE, default=list(model_files.LARGE))
    parser.add_argument("--large-prompt", type=int, default=128, help="its tokens, for the large layers")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    print(dm.cpu().name)
    for part in options.only:
        getattr(importlib.import_module(PARTS[part]), part)(options)


if __name__ == "__main__":
    main()
