#!/usr/bin/env bash
# bench-models.sh PYTHON BUILD models|quantized [OPTION...]: times the example models, or quantised products, beside
# llama.cpp and others; --help lists the options. The peers are installed under .deps/, as are model files (about 3 GB).
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
python=$1
peers=$root/.deps/model-peers

if [[ ! -e $peers/complete ]]; then
  echo "bench: installing the peers into $peers; llama.cpp is compiled for this processor, which takes minutes" >&2
  packages=(llama-cpp-python onnxruntime transformers)
  "$python" -c 'import torch' 2>/dev/null || packages+=(torch)
  CMAKE_ARGS=-DLLAVA_BUILD=OFF "$python" -m pip install --quiet --upgrade --target "$peers" --no-binary llama-cpp-python \
    "${packages[@]}" >&2
  touch "$peers/complete"
fi
PYTHONPATH=$2/python:$root/examples:$peers exec "$python" "$root/bench/$3/compare.py" "${@:4}"
