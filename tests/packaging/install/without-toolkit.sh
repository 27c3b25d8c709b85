#!/usr/bin/env bash
# Builds the wheel as `pip install .` does on a machine with no CUDA toolkit, then finds the double's GPUs with it.
#   without-toolkit.sh BUILD_FOLDER DOUBLE_FOLDER
set -euo pipefail
cd "$(dirname "$0")/../../.."
# shellcheck source=scripts/expect.sh
source scripts/expect.sh
# shellcheck source=scripts/setup.sh
source scripts/setup.sh
use_ccache

rm -rf "$1"
build_wheel "$1" "$1" -C cmake.define.CMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON -C cmake.define.DEVMAT_CUDA_ARCHITECTURES=ptx

# A toolkit's headers may also be on the compiler's own path, where no setting hides them.
headers=$(ninja -C "$1" -t deps | sed -n 's/^ \+//p' | sort -u)
expect "$headers" /nvidia/cu13/include/cuda.h
strays=$(cd "$1" && xargs -d '\n' realpath -m <<<"$headers" | grep -E '/cuda(-[0-9.]+)?/(targets|include)/|/cublas\w*\.h$') || true
[ -z "$strays" ] || fail "the build needs headers that the compiler's wheels lack: $strays"

tests/packaging/install/wheel.sh "$DEVMAT_PYTHON" "$(realpath "$1"/*.whl)" "$2"
