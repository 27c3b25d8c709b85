#!/usr/bin/env bash
# lint.sh lint|format. Run it through ./dev, which installs the tools and configures build/dev.
set -euo pipefail

files() { git ls-files --cached --others --exclude-standard -- "$@"; }
mapfile -t sources < <(files '*.c' '*.h' '*.cpp' '*.hpp' '*.cu' '*.cuh')

if [ "$1" = format ]; then
  clang-format -i "${sources[@]}"
  "$DEVMAT_PYTHON" -m ruff format --quiet .
  gofmt -w bindings/go
  (source bindings/rust/tools.sh && need_cargo fmt && cargo fmt)
  exit
fi

echo "the layers"
"$DEVMAT_PYTHON" -m pytest -q tests/lint
"$DEVMAT_PYTHON" scripts/layers.py

echo "clang-format, shellcheck, ruff, mypy"
clang-format --dry-run --Werror "${sources[@]}"
files dev .ci/run '*.sh' | xargs shellcheck --external-sources
"$DEVMAT_PYTHON" -m ruff format --check --quiet .
"$DEVMAT_PYTHON" -m ruff check --quiet .
"$DEVMAT_PYTHON" -m mypy
# These folders have scripts of the same name, so each needs a run of its own.
MYPYPATH=scripts:scripts/abi "$DEVMAT_PYTHON" -m mypy scripts tests/abi
for folder in bench/{experiments,gemm,gpu,load,models,quantized,training} bindings/go/examples/serve; do "$DEVMAT_PYTHON" -m mypy "$folder"; done

if [ -x build/actionlint/bin/actionlint ]; then
  echo "actionlint"
  build/actionlint/bin/actionlint
else
  echo "Skipped: actionlint comes through micromamba."
fi

echo "gofmt, rustfmt, clippy"
gofmt -d bindings/go | (! grep .)
bindings/rust/lint.sh

echo "clang-tidy"
"$DEVMAT_PYTHON" scripts/tidy.py build/dev
