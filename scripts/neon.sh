#!/usr/bin/env bash
# Cross-compiles the CPU kernels' tests for 64-bit Arm, and runs those of the NEON kernels under qemu-user.
# On Debian and Ubuntu it needs the packages g++-aarch64-linux-gnu, qemu-user, googletest and libfmt-dev.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
build=$root/build/neon
triple=aarch64-linux-gnu
# shellcheck source=scripts/expect.sh
source "$root/scripts/expect.sh"

for tool in $triple-g++ qemu-aarch64; do
  command -v "$tool" >/dev/null || {
    echo "neon: $tool is missing; install g++-$triple and qemu-user" >&2
    exit 1
  }
done

# The installed GoogleTest is for the host, so it is built from source: the system's, or else a download. With no build
# type only the kernels are optimised, which is the quickest to compile.
options=(-DCMAKE_DISABLE_FIND_PACKAGE_GTest=ON)
[[ -d /usr/src/googletest ]] && options+=(-DFETCHCONTENT_SOURCE_DIR_GOOGLETEST=/usr/src/googletest)
options+=(-DDEVMAT_ZLIB_ARCHIVE=z -DDEVMAT_ZLIB_ARCHIVE_LINKS=ON) # these tests link no zlib, so fetch none for Arm
cmake -S "$root" --preset release -B "$build" -DBUILD_TESTING=ON -DCMAKE_SYSTEM_NAME=Linux \
  -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_C_COMPILER=$triple-gcc -DCMAKE_CXX_COMPILER=$triple-g++ \
  -DCMAKE_BUILD_TYPE=None -DDEVMAT_WERROR=ON -DDEVMAT_CUDA=OFF -DDEVMAT_BUILD_CLI=OFF -DDEVMAT_BUILD_EXAMPLES=OFF \
  "${options[@]}" >/dev/null
cmake --build "$build" --parallel "$(getconf _NPROCESSORS_ONLN)" --target cpu_test

# qemu-user cannot start threads in a forked child, and the portable kernels are tested natively.
qemu-aarch64 -L /usr/$triple "$build/bin/cpu_test" --gtest_filter='-ChildProcess.*:*/portable' >"$build/log" ||
  fail "$(cat "$build/log")"
expect "$(cat "$build/log")" 'OK ] GemmKernels.RandomProductsMatchTheReference/neon'
expect "$(cat "$build/log")" 'OK ] QuantizedKernels.ExtremeBlocksAreSummedExactly/neondot'
echo "The NEON kernels work under qemu-user."
