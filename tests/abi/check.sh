#!/usr/bin/env bash
# Checks that the C interface has held still and that the files made from it are current; then tests those guards.
#   check.sh BUILD_FOLDER
set -euo pipefail
[ $# = 1 ] || { echo "usage: $0 BUILD_FOLDER" >&2; exit 2; }
library=$(realpath -e "$1/lib/libdevmat.so")
cd "$(dirname "$0")/../.."
# shellcheck source=scripts/setup.sh
source scripts/setup.sh
need_packages build-essential "${abi_packages[@]}"
need_python

"$DEVMAT_PYTHON" scripts/abi/generate.py --check
"$DEVMAT_PYTHON" scripts/abi/guard.py check "$library"
PYTHONPATH=scripts/abi "$DEVMAT_PYTHON" -m pytest --quiet tests/abi
