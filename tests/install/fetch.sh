#!/usr/bin/env bash
# Builds the last commit as another project's FetchContent would: with Clang, and as if there were no CUDA toolkit.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

expect() { grep -qF -- "$2" <<<"$1" || { echo "FAILED: no '$2' in: $1" >&2; exit 1; }; }

cp -r "$root/tests/install/consumer" source
cp "$root"/examples/multiply.{c,cpp} source
output=$(CC=clang CXX=clang++ cmake -S source -B build -G Ninja -DCMAKE_CXX_FLAGS=-O1 -DBUILD_TESTING=ON \
  -DDEVMAT_GIT_URL="file://$root" -DDEVMAT_GIT_TAG="$(git -C "$root" rev-parse HEAD)" \
  -DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON -DDEVMAT_BUILD_CLI=ON -DDEVMAT_WERROR=ON)
expect "$output" 'building for the CPU only'
[ ! -d build/_deps/devmat-build/tests ] || { echo "FAILED: our tests are part of the consumer's build" >&2; exit 1; }
cmake --build build >build.log || { tail -n 50 build.log; exit 1; }

expect "$(build/from_c)" '[[58, 64], [139, 154]]'
expect "$(build/from_cpp)" '[[58, 64], [139, 154]]'
expect "$(build/_deps/devmat-build/bin/devmat devices)" 'for the CPU only'
build/_deps/devmat-build/bin/devmat selftest
