#!/usr/bin/env bash
# Checks an install, and uses it as other people's projects would: through find_package and through pkg-config.
#   use.sh PREFIX DOUBLE_FOLDER    (a folder that does not exist: on the CPU only)
set -euo pipefail
root=$(cd "$(dirname "$0")/../../.." && pwd)
prefix=$(realpath "$1")
double=$(realpath -m "$2")
# shellcheck source=scripts/expect.sh
source "$root/scripts/expect.sh"
enter_scratch_folder
lib=$(find "$prefix" -name libdevmat.so -printf %h)

dynamic=$(readelf -d "$lib/libdevmat.so")
expect "$dynamic" 'soname: [libdevmat.so.1]'
expect "$dynamic" NODELETE
if grep -E 'RPATH|RUNPATH' <<<"$dynamic"; then fail "the library names a folder of the machine that built it"; fi
needs=$(grep NEEDED <<<"$dynamic" | grep -Ev '\[(lib(c|m|dl|pthread|stdc\+\+|gcc_s)\.so|ld-linux)' || true)
[ -z "$needs" ] || fail "the library needs more than the C and C++ runtimes: $needs"
exports=$(nm -D --defined-only "$lib/libdevmat.so" | grep -Ev ' (devmat_|DEVMAT_[0-9])' || true)
[ -z "$exports" ] || fail "the library exports more than devmat_*: $exports"
size=$(stat -Lc %s "$lib/libdevmat.so")
[ "$size" -lt 8000000 ] || fail "the stripped library has $size bytes"
expect "$("$prefix/bin/devmat" devices)" cpu

cp -r "$root/tests/packaging/install/consumer" source
cp "$root"/examples/multiply.{c,cpp} source
cmake -S source -B consumer -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
expect "$(grep devmat_DIR consumer/CMakeCache.txt)" "$prefix"
cmake --build consumer >/dev/null
read -ra flags < <(PKG_CONFIG_PATH=$lib/pkgconfig pkg-config --cflags --libs devmat)
"${CC:-cc}" -std=c99 -pedantic -Wall -Wextra -Werror source/multiply.c "${flags[@]}" -Wl,-rpath,"$lib" -o consumer/from_pkg_config

for program in from_c from_cpp from_pkg_config; do
  output=$(CUDA_VISIBLE_DEVICES='' consumer/$program)
  expect "$output" 'multiplied on cpu'
  expect "$output" '[[58, 64], [139, 154]]'
  if [ -d "$double" ]; then
    output=$(LD_LIBRARY_PATH=$double DEVMAT_DOUBLE_GPUS=2 consumer/$program)
    expect "$output" 'multiplied on gpu:0'
    expect "$output" '[[58, 64], [139, 154]]'
  fi
done
echo "The install works; the stripped library has $size bytes."
