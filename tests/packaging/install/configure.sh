#!/usr/bin/env bash
# What CMake decides when devmat is part of another project: how it is optimised, and what happens with no CUDA compiler.
set -euo pipefail
root=$(cd "$(dirname "$0")/../../.." && pwd)
# shellcheck source=scripts/expect.sh
source "$root/scripts/expect.sh"
enter_scratch_folder
unset CMAKE_BUILD_TYPE CFLAGS CXXFLAGS CUDAToolkit_ROOT

# A copy, so that the wheels in .deps stay behind.
mkdir devmat
cp -r "$root"/{CMakeLists.txt,LICENSE,THIRD_PARTY_NOTICES,capi,cmake,include,src} devmat
touch theirs.cpp
cat >CMakeLists.txt <<'CMAKE'
cmake_minimum_required(VERSION 3.22)
project(parent C CXX)
add_subdirectory(devmat)
add_library(theirs theirs.cpp)
target_link_libraries(theirs devmat::devmat)
CMAKE

configure() {
  cmake -S . -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON \
    -DPython_EXECUTABLE=/bin/false "$@" 2>&1 | tr -s ' \n' ' '
}

# The -O flag that counts in each of a target's commands, or "none".
levels() {
  grep "\"command\".*/$1\.dir/" build/compile_commands.json | sed -E 's/.* (-O\w*) .*/\1/; t; s/.*/none/' | sort -u | xargs
}
expect_level() { [ "$(levels "$1")" = "$2" ] || fail "$1 is compiled with '$(levels "$1")', not '$2'"; }

expect_both_cures() {
  expect "$1" 'Install the CUDA toolkit'
  expect "$1" 'pip install -r'
}

output=$(configure)
expect "$output" 'CMake Warning'
expect_both_cures "$output"
for target in devmat devmat_core devmat_cpu devmat_ops; do expect_level $target -O3; done
expect_level theirs none
expect "$(grep ^CMAKE_BUILD_TYPE: build/CMakeCache.txt)." 'STRING=.'

output=$(configure -DDEVMAT_CUDA=OFF -DCMAKE_CXX_FLAGS=-O1)
[[ $output != *Warning* ]] || fail "a warning, though the CPU was asked for: $output"
expect_level devmat_core -O1

configure -DCMAKE_CXX_FLAGS= -DCMAKE_BUILD_TYPE=Debug >/dev/null
expect_level devmat_core none

output=$(configure -DDEVMAT_CUDA=ON) && fail "CUDA was asked for, and is not there: $output"
expect_both_cures "$output"
output=$(configure -DDEVMAT_CUDA=AUTO "-DCUDAToolkit_ROOT=$work/nowhere") && fail "the toolkit is not there: $output"
expect "$output" "$work/nowhere"
