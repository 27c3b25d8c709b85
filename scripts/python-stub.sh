#!/usr/bin/env bash
# python-stub.sh PYTHON BUILD [OUTPUT]: writes the extension's type stub from its own signatures and docstrings.
set -euo pipefail
folder=$(dirname "$0")/../bindings/python
output=${3:-$folder/devmat/_core.pyi}
"$1" -m nanobind.stubgen -q -i "$2/python" -m devmat._core -p "$folder/stub_patterns.txt" -o "$output"
"$1" -m ruff check -q --config "$folder/../../pyproject.toml" --fix-only "$output"
"$1" -m ruff format -q --config "$folder/../../pyproject.toml" "$output"
