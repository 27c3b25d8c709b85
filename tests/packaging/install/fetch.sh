#!/usr/bin/env bash
# Builds the last commit as another project's FetchContent would: with Clang, and with no CUDA.
# The build type None skips the optimiser, which would take most of the time.
set -euo pipefail
root=$(cd "$(dirname "$0")/../../.." && pwd)
# shellcheck source=scripts/expect.sh
source "$root/scripts/expect.sh"
enter_scratch_folder

cp -r "$root/tests/packaging/install/consumer" source
cp "$root"/examples/multiply.{c,cpp} "$root/tests/packaging/install/main_job.c" source
output=$(CC=clang CXX=clang++ cmake -S source -B build -G Ninja -DBUILD_TESTING=ON \
  -DDEVMAT_GIT_URL="file://$root" -DDEVMAT_GIT_TAG="$(git -C "$root" rev-parse HEAD)" \
  -DCMAKE_BUILD_TYPE=None -DDEVMAT_CUDA=OFF -DDEVMAT_BUILD_CLI=ON -DDEVMAT_WERROR=ON)
expect "$output" 'CXX compiler identification is Clang'
expect "$output" 'building for the CPU only'
[ ! -d build/_deps/devmat-build/tests ] || fail "our tests are part of the consumer's build"
CCACHE_BASEDIR=$work cmake --build build --parallel "$(nproc)" >build.log || fail "$(tail -n 50 build.log)"

expect "$(build/from_c)" '[[58, 64], [139, 154]]'
expect "$(build/from_cpp)" '[[58, 64], [139, 154]]'
expect "$(build/_deps/devmat-build/bin/devmat devices)" 'for the CPU only'
build/_deps/devmat-build/bin/devmat selftest
