#!/usr/bin/env bash
# Installs a build, moves the install, and uses it as other people's projects would.
#   check.sh BUILD_FOLDER LIBDIR
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
build=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() { echo "FAILED: $*" >&2; exit 1; }
expect() { grep -qF -- "$2" <<<"$1" || fail "no '$2' in: $1"; }

cmake --install "$build" --prefix "$work/first" --strip >/dev/null
mv first moved
lib=$work/moved/$2

dynamic=$(readelf -d "$lib/libdevmat.so")
expect "$dynamic" 'soname: [libdevmat.so.1]'
expect "$dynamic" NODELETE
needs=$(grep NEEDED <<<"$dynamic" | grep -Ev '\[(lib(c|m|dl|pthread|stdc\+\+|gcc_s)\.so|ld-linux)' || true)
[ -z "$needs" ] || fail "the library needs more than the C and C++ runtimes: $needs"
exports=$(nm -D --defined-only "$lib/libdevmat.so" | grep -Ev ' (devmat_|DEVMAT_[0-9])' || true)
[ -z "$exports" ] || fail "the library exports more than devmat_*: $exports"
size=$(stat -Lc %s "$lib/libdevmat.so")
[ "$size" -lt 8000000 ] || fail "the stripped library has $size bytes"
expect "$(moved/bin/devmat devices)" cpu

cp -r "$root/tests/install/consumer" source
cp "$root"/examples/multiply.{c,cpp} source
cmake -S source -B consumer -DCMAKE_PREFIX_PATH="$work/moved" >/dev/null
cmake --build consumer >/dev/null
read -ra flags < <(PKG_CONFIG_PATH=$lib/pkgconfig pkg-config --cflags --libs devmat)
"${CC:-cc}" -std=c99 -pedantic -Wall -Wextra -Werror source/multiply.c "${flags[@]}" -Wl,-rpath,"$lib" -o consumer/from_pkg_config

for program in from_c from_cpp from_pkg_config; do
  output=$(CUDA_VISIBLE_DEVICES='' consumer/$program)
  expect "$output" 'multiplied on cpu'
  expect "$output" '[[58, 64], [139, 154]]'
  if [ -d "$build/cuda_double" ]; then
    output=$(LD_LIBRARY_PATH=$build/cuda_double DEVMAT_DOUBLE_GPUS=2 consumer/$program)
    expect "$output" 'multiplied on gpu:0'
    expect "$output" '[[58, 64], [139, 154]]'
  fi
done
echo "The moved install works; the stripped library has $size bytes."
