#!/usr/bin/env bash
# Has CPack write a Windows build's .zip to OUTPUT_FOLDER, unpacks it, and tests it under Wine: on the CPU, then on the
# CUDA test double, whose DLLs go where NVIDIA's installers put theirs.
#   check.sh BUILD_FOLDER OUTPUT_FOLDER
set -euo pipefail
root=$(cd "$(dirname "$0")/../../.." && pwd)
build=$(realpath "$1")
output=$(realpath -m "$2")
# shellcheck source=scripts/expect.sh
source "$root/scripts/expect.sh"
enter_scratch_folder
tools=x86_64-w64-mingw32
double=$build/cuda_double
export WINEPREFIX=$work/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe,winedbg.exe=' LC_ALL=C.UTF-8
unset CUDA_HOME CUDA_PATH CONDA_PREFIX VIRTUAL_ENV CUDA_VISIBLE_DEVICES
trap 'wineserver --kill || true; rm -rf "$work"' EXIT
mkdir wine
wineserver --persistent=60 >/dev/null 2>&1
wineboot --init >/dev/null 2>&1

cpack --config "$build/CPackConfig.cmake" >cpack.log || fail "$(cat cpack.log)"
unzip -q ./*.zip
mv devmat-*/ prefix
bin=$work/prefix/bin
expect_notices prefix

echo "The files"
for file in "$bin"/*; do
  needs=$($tools-objdump -p "$file" | sed -n 's/.*DLL Name: //p')
  expect "$needs" KERNEL32.dll
  if grep -iEv '^(kernel32|advapi32|msvcrt|api-ms-win-core-.*|devmat)\.dll$' <<<"$needs"; then fail "$file needs these"; fi
done
$tools-objdump -p "$bin/devmat.dll" | sed -nE '/Name Pointer\] Table/,/^$/ s/^\s+\[ *[0-9]+\] //p' | sort >exports
sed -nE 's/^ *(devmat_\w+);$/\1/p' "$root/capi/devmat.map" | sort | diff - exports || fail "the DLL's exports differ"
size=$(stat -c %s "$bin/devmat.dll")
[ "$size" -lt "${MOST_BYTES:-10000000}" ] || fail "the stripped DLL has $size bytes"

# GCC's bug 54412. No aligned move of a wide register may touch memory, and a streaming one may not touch the stack.
aligned_moves() {
  $tools-objdump -d --no-show-raw-insn "$1" | grep '%[yz]mm' | grep -E '\svmov((ap[sd]|dqa\w*) .*\(|nt\w+ .*\(%rsp)' || true
}
echo 'vmovaps %ymm0, 32(%rsp)' | $tools-as -o spill.o
[ -n "$(aligned_moves spill.o)" ] || fail "the search misses a spill that is there"
for file in "$bin"/*.dll; do
  moves=$(aligned_moves "$file")
  [ -z "$moves" ] || fail "$file has aligned moves: $(head <<<"$moves")"
done

echo "Other people's programs"
cp -r "$root/tests/packaging/install/consumer" source
cp "$root"/examples/multiply.{c,cpp} "$root/tests/packaging/install/main_job.c" source
cmake -S source -B consumer --toolchain "$root/cmake/toolchains/windows.cmake" "-Ddevmat_DIR=$work/prefix/lib/cmake/devmat" \
  -DCMAKE_EXE_LINKER_FLAGS=-static "-DCMAKE_RUNTIME_OUTPUT_DIRECTORY=$bin" >/dev/null
cmake --build consumer >/dev/null
for program in from_c from_cpp; do expect "$(wine "$bin/$program.exe")" '[[58, 64], [139, 154]]'; done
clang --target=x86_64-pc-windows-msvc -ffreestanding -Wall -Werror -Iprefix/include -c "$root/tests/packaging/windows/msvc.c" -o msvc.obj
lld-link /entry:start /subsystem:console /nodefaultlib /opt:ref "/out:$bin/msvc.exe" msvc.obj prefix/lib/devmat.lib \
  /usr/$tools/lib/libkernel32.a
wine "$bin/msvc.exe" && status=0 || status=$?
[ "$status" = 11 ] || fail "the program for MSVC's ABI gave $status"

# suite NAME: the tests read tests/data, from the checkout's root.
suite() {
  cp "$build/bin/$1_test.exe" "$bin"
  (cd "$root" && wine "$bin/$1_test.exe" --gtest_brief=1 --gtest_color=no) >suite.log 2>&1 || fail "$(tail -n 80 suite.log)"
  grep -a PASSED suite.log
}

echo "On the CPU"
unpack_images
expect "$(wine "$bin/main_job.exe" images)" 'right on cpu'
cp "$root/tests/data/0.1.0/transposed.npy" 重み.npy
expect "$(wine "$bin/devmat.exe" inspect 重み.npy)" '1 tensor'
expect "$(wine "$bin/devmat.exe" inspect 無い.npy 2>&1)" 無い.npy
suite windows
DEVMAT_TEST_EXPECT_GPUS=0 suite conformance

echo "Finding NVIDIA's libraries"
devices() { wine "$bin/devmat.exe" devices; }
system=$WINEPREFIX/drive_c/windows/system32
programs="$WINEPREFIX/drive_c/Program Files"
cp "$double/cuda_double.dll" "$system"
cp "$double"/{nv,cublas}*.dll .
expect "$(WINEPATH=. devices)" 'No NVIDIA driver was found'
mv nvcuda.dll "$system"
expect "$(WINEPATH=. CUDA_PATH=. devices)" 'cuBLAS was not found'
expect "$(devices)" 'tried nvml.dll'
mkdir -p "$programs/NVIDIA Corporation/NVSMI"
cp nvml.dll "$programs/NVIDIA Corporation/NVSMI"
[[ $(devices) != *'tried nvml.dll'* ]] || fail "NVML was not found beside nvidia-smi"
mv "$programs/NVIDIA Corporation/NVSMI/nvml.dll" "$system"
[[ $(devices) != *'tried nvml.dll'* ]] || fail "NVML was not found in System32"

# finds MAJOR FOLDER: with that cuBLAS in that folder of C:, and no other.
finds() {
  mkdir -p "$WINEPREFIX/drive_c/$2"
  cp "$double"/cublas*_"$1".dll "$WINEPREFIX/drive_c/$2"
  expect "$(devices)" "C:\\${2//\//\\}\\cublas64_$1.dll"
  rm "$WINEPREFIX/drive_c/$2"/cublas*.dll
}
export DEVMAT_DOUBLE_DRIVER_VERSION=13000 DEVMAT_DOUBLE_GPUS=2
finds 12 'Program Files/NVIDIA GPU Computing Toolkit/CUDA/v12.9/bin'
CUDA_PATH='C:\道具' finds 13 道具/bin/x64
CONDA_PREFIX='C:\conda' finds 12 conda/Library/bin
VIRTUAL_ENV='C:\venv' finds 12 venv/Lib/site-packages/nvidia/cublas/bin
VIRTUAL_ENV='C:\venv' finds 13 venv/Lib/site-packages/nvidia/cu13/bin/x86_64
WINEPATH='C:\listed' finds 13 listed

echo "On the CUDA test double"
cp "$double"/cublas*.dll "$bin"
expect "$(wine "$bin/main_job.exe" images)" 'right on gpu:0 through cuBLAS'
wine "$bin/devmat.exe" selftest >selftest.log || fail "$(cat selftest.log)"
DEVMAT_TEST_EXPECT_GPUS=2 suite conformance

mkdir -p "$output"
cp ./*.zip "$output"
echo "The Windows package works under Wine; the stripped DLL has $size bytes."
