#!/usr/bin/env bash
# Builds the release archives and the wheel into dist/, and checks each. Run it through ./dev, which builds the double.
# DEVMAT_CUDA12 may name an existing CUDA 12 prefix.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
build=$root/build/package

cuda=${DEVMAT_CUDA12:-$root/build/cuda12}
if [ ! -x "$cuda/bin/nvcc" ]; then
  command -v micromamba >/dev/null || { echo "Install micromamba, or set DEVMAT_CUDA12 to a CUDA 12 toolkit." >&2; exit 1; }
  echo "Installing from conda-forge into $cuda: the CUDA 12 compiler and headers"
  micromamba create -y -q -p "$cuda" --override-channels -c conda-forge cuda-version=12 cuda-nvcc-impl cuda-cudart-dev \
    libcublas-dev
fi

# The wheel's build folder then serves for the archives, so that everything is compiled once.
rm -rf dist
"$DEVMAT_PYTHON" -m pip wheel -q --no-deps --no-build-isolation -w dist . -C "build-dir=$build" \
  -C "cmake.define.CUDAToolkit_ROOT=$cuda"
grep -q "CUDAToolkit_NVCC_EXECUTABLE:FILEPATH=$cuda/" "$build/CMakeCache.txt" ||
  { echo "The build did not use the toolkit in $cuda." >&2; exit 1; }
cmake -S . -B "$build" -DDEVMAT_BUILD_PYTHON=OFF >/dev/null
cmake --build "$build"
cpack --config "$build/CPackConfig.cmake" -B "$build/packages" >/dev/null
cp "$build"/packages/*.{tar.gz,deb} dist

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tar -xf dist/*.tar.gz -C "$work" --one-top-level=archive --strip-components=1
dpkg-deb --extract dist/*.deb "$work/deb"
"$DEVMAT_PYTHON" -m pip install -q --no-deps --target "$work/wheel" dist/*.whl

# on_the_double DRIVER_VERSION CAPABILITY COMMAND...
on_the_double() {
  LD_LIBRARY_PATH=$root/build/dev/cuda_double DEVMAT_DOUBLE_GPUS=2 DEVMAT_DOUBLE_DRIVER_VERSION=$1 \
    DEVMAT_DOUBLE_CAPABILITY=$2 "${@:3}" selftest | grep -F 'gpu:1 (test double' | head -n 1
}

cd "$work"
export PYTHONPATH=$work/wheel
for command in archive/bin/devmat deb/usr/bin/devmat wheel/bin/devmat; do
  echo "Checking $command on the CPU, on a V100 with a CUDA 12.0 driver, and on an H100 with a CUDA 13 one (both doubles)"
  CUDA_VISIBLE_DEVICES='' $command selftest | tail -n 1
  on_the_double 12000 70 $command
  on_the_double 13000 90 $command
done
"$DEVMAT_PYTHON" -c 'import devmat as dm; assert (dm.ones((2, 3)) @ dm.ones((3, 2))).sum().item() == 12'
size=$(stat -Lc %s archive/lib/libdevmat.so)
[ "$size" -lt 8000000 ] || { echo "The stripped library has $size bytes, past 8 MB." >&2; exit 1; }
echo "The stripped library has $size bytes."
ls -l "$root/dist"
