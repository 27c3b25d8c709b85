#!/usr/bin/env bash
# Checks an install, and uses it as other people's projects would: through find_package and through pkg-config.
#   use.sh PREFIX DOUBLE_FOLDER    (a folder that does not exist: on the CPU only)
# For another platform's install, CC and CXX name its compilers, and RUN is the command that runs its programs.
set -euo pipefail
root=$(cd "$(dirname "$0")/../../.." && pwd)
prefix=$(realpath "$1")
double=$(realpath -m "$2")
read -ra run <<<"${RUN:-}"
# shellcheck source=scripts/expect.sh
source "$root/scripts/expect.sh"
enter_scratch_folder
lib=$(find "$prefix" -name libdevmat.so -printf %h)
expect_notices "$prefix"

dynamic=$(readelf -d "$lib/libdevmat.so")
expect "$dynamic" 'soname: [libdevmat.so.1]'
expect "$dynamic" NODELETE
if grep -E 'RPATH|RUNPATH' <<<"$dynamic"; then fail "the library names a folder of the machine that built it"; fi
needs=$(grep NEEDED <<<"$dynamic" | grep -Ev '\[(lib(c|m|dl|pthread|stdc\+\+|gcc_s)\.so|ld-linux)' || true)
[ -z "$needs" ] || fail "the library needs more than the C and C++ runtimes: $needs"
exports=$(nm -D --defined-only "$lib/libdevmat.so" | grep -Ev ' (devmat_|DEVMAT_[0-9])' || true)
[ -z "$exports" ] || fail "the library exports more than devmat_*: $exports"
size=$(stat -Lc %s "$lib/libdevmat.so")
[ "$size" -lt "${MOST_BYTES:-10000000}" ] || fail "the stripped library has $size bytes"
expect "$("${run[@]}" "$prefix/bin/devmat" devices)" cpu

cp -r "$root/tests/packaging/install/consumer" source
cp "$root"/examples/multiply.{c,cpp} "$root/tests/packaging/install/main_job.c" source
cmake -S source -B consumer -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
expect "$(grep devmat_DIR consumer/CMakeCache.txt)" "$prefix"
cmake --build consumer >/dev/null

# with_pkg_config PACKAGE SOURCE PROGRAM [OPTION...]
with_pkg_config() {
  local flags
  read -ra flags < <(PKG_CONFIG_PATH=$lib/pkgconfig pkg-config --cflags --libs "$1")
  "${CC:-cc}" -std=c99 -pedantic -Wall -Wextra -Werror "source/$2" "${flags[@]}" "${@:4}" -o "consumer/$3"
}
with_pkg_config devmat multiply.c from_pkg_config -Wl,-rpath,"$lib"
examples=(from_c from_cpp from_pkg_config)
jobs=(main_job)
if [ -f "$lib/libdevmat.a" ]; then
  exports=$(nm --extern-only --defined-only "$lib/libdevmat.a" | grep -E '^\w+ \w ' | grep -v ' T devmat_' || true)
  [ -z "$exports" ] || fail "the static library has global symbols besides devmat_*: $(head <<<"$exports")"
  with_pkg_config devmat-static multiply.c from_archive
  for program in from_archive main_job_static; do
    if readelf -d consumer/$program | grep -E 'libdevmat|libstdc'; then fail "$program is not static"; fi
  done
  # This one has a C++ runtime of its own beside the library's.
  read -ra flags < <(PKG_CONFIG_PATH=$lib/pkgconfig pkg-config --cflags --libs devmat-static)
  "${CXX:-c++}" -std=c++17 source/multiply.cpp "${flags[@]}" -static-libstdc++ -o consumer/from_archive_in_cpp
  examples+=(from_archive from_archive_in_cpp)
  jobs+=(main_job_static)
fi

# on DEVICE GEMM
on() {
  for program in "${examples[@]}"; do
    output=$("${run[@]}" "consumer/$program")
    expect "$output" "multiplied on $1"
    expect "$output" '[[58, 64], [139, 154]]'
  done
  for program in "${jobs[@]}"; do expect "$("${run[@]}" "consumer/$program" images)" "right on $1 through $2"; done
}
unpack_images
CUDA_VISIBLE_DEVICES='' on cpu ''
[ ! -d "$double" ] || LD_LIBRARY_PATH=$double DEVMAT_DOUBLE_GPUS=2 on gpu:0 cuBLAS
echo "The install works; the stripped library has $size bytes."
