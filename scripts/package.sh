#!/usr/bin/env bash
# Builds the release archives and the wheel into dist/, and checks each. Run it through ./dev, which builds the double.
# DEVMAT_CUDA12 may name an existing CUDA 12 prefix.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
build=$root/build/package
double=$root/build/dev/cuda_double
# shellcheck source=scripts/expect.sh
source scripts/expect.sh
# shellcheck source=scripts/setup.sh
source scripts/setup.sh

cuda=${DEVMAT_CUDA12:-$root/build/cuda12}
if [ ! -x "$cuda/bin/nvcc" ]; then
  command -v micromamba >/dev/null || fail "install micromamba, or set DEVMAT_CUDA12 to a CUDA 12 toolkit"
  echo "Installing from conda-forge into $cuda: the CUDA 12 compiler and headers"
  micromamba create -y -q -p "$cuda" --override-channels -c conda-forge cuda-version=12 cuda-nvcc-impl cuda-cudart-dev
fi

# The wheel's build folder then serves for the archives, so that everything is compiled once.
rm -rf dist
build_wheel "$build" dist --no-build-isolation "-Ccmake.define.CUDAToolkit_ROOT=$cuda"
expect "$(grep CUDAToolkit_NVCC_EXECUTABLE: "$build/CMakeCache.txt")" "=$cuda/"
cmake -S . -B "$build" -DDEVMAT_BUILD_PYTHON=OFF >/dev/null
cmake --build "$build" --parallel "$(nproc)" >/dev/null
tests/packaging/install/archives.sh "$build" dist "$double"
tests/packaging/install/wheel.sh "$DEVMAT_PYTHON" "$root"/dist/*.whl "$double"

enter_scratch_folder
tar -xf "$root"/dist/*.tar.gz --one-top-level=archive --strip-components=1
dpkg-deb --extract "$root"/dist/*.deb deb
"$DEVMAT_PYTHON" -m pip install -q --no-deps --target wheel "$root"/dist/*.whl

# on_the_double DRIVER_VERSION CAPABILITY PROGRAM
on_the_double() {
  local output
  output=$(LD_LIBRARY_PATH=$double DEVMAT_DOUBLE_GPUS=2 DEVMAT_DOUBLE_DRIVER_VERSION=$1 DEVMAT_DOUBLE_CAPABILITY=$2 \
    "$3" selftest) || fail "$output"
  expect "$output" 'gpu:1 (test double'
}

for program in archive/bin/devmat deb/usr/bin/devmat wheel/devmat/bin/devmat; do
  CUDA_VISIBLE_DEVICES='' $program selftest >/dev/null
  on_the_double 12000 70 $program
  on_the_double 13000 90 $program
  echo "$program passed on the CPU, and on doubles of a V100 with a CUDA 12.0 driver and an H100 with a CUDA 13 one"
done
ls -l "$root/dist"
