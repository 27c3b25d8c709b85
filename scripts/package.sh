#!/usr/bin/env bash
# Builds the release packages into dist/, and checks each. Run it through ./dev, which builds the double.
#   package.sh [PART...]    x86_64, wheel, sdist, aarch64 or windows; with none, all of them, into an empty dist/
# DEVMAT_CUDA12 may name an existing CUDA 12 prefix.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
double=$root/build/dev/cuda_double
checks=$root/tests/packaging/install
# shellcheck source=scripts/expect.sh
source scripts/expect.sh
# shellcheck source=scripts/setup.sh
source scripts/setup.sh
use_ccache

command -v micromamba >/dev/null || fail "install micromamba: the compilers for glibc 2.28 come from conda-forge"
[ -n "${DEVMAT_CUDA12:-}" ] || need_conda build/package/cuda12 cuda-version=12 cuda-nvcc-impl cuda-cudart-dev
cuda=${DEVMAT_CUDA12:-$root/build/package/cuda12}
# The kernels take minutes to compile, and are the same for every platform.
fatbin=$root/build/package/x86_64/src/backend/cuda/kernels/kernels.fatbin
# With CUDA 13 the library is under 10 MB. CUDA 12's drivers need its machine code less tightly compressed.
export MOST_BYTES=16000000
common=(-G Ninja -DDEVMAT_WERROR=ON -DDEVMAT_CUDA=ON "-DCUDAToolkit_ROOT=$cuda" -DDEVMAT_BUILD_EXAMPLES=OFF)

# use_toolchain PROCESSOR: sets toolchain, sysroot and for_old_glibc.
use_toolchain() {
  local subdir=linux-aarch64 gcc=14 folder=build/package/gcc-$1
  [ "$1" != x86_64 ] || subdir=linux-64 gcc=12 # the CPU's kernels are tuned with it
  need_conda "$folder" "gxx_impl_$subdir=$gcc" "sysroot_$subdir=2.28"
  CONDA_SUBDIR=$subdir CONDA_OVERRIDE_GLIBC=2.28 need_conda "$folder/zlib" zlib
  # conda's GCC would write its own folder into all that it links.
  find "$folder/lib/gcc" -name specs -exec sed -i 's/-rpath [^ }]*//' {} +
  toolchain=$root/$folder
  sysroot=$toolchain/$1-conda-linux-gnu/sysroot
  for_old_glibc=("-DCMAKE_TOOLCHAIN_FILE=$root/cmake/toolchains/glibc-2.28.cmake" "-DDEVMAT_TOOLCHAIN=$toolchain"
                 "-DDEVMAT_PROCESSOR=$1" -DCMAKE_INSTALL_LIBDIR=lib)
}

# compile PART PRESET TARGETS [OPTION...]
compile() {
  local folder=build/package/$1 targets
  read -ra targets <<<"$3"
  cmake --preset "$2" -B "$folder" "${common[@]}" "${@:4}" | grep 'devmat:'
  cmake --build "$folder" --parallel "$(nproc)" --target "${targets[@]}" -- -k 0 >"$folder/log" ||
    fail "$(grep -E 'error:|undefined|FAILED' "$folder/log" | head -n 40); $folder/log has the rest"
}

need_kernels() {
  use_toolchain x86_64
  compile x86_64 release devmat_cuda_kernels "${for_old_glibc[@]}"
}

# Fails if a program or library in the folder needs more than RHEL 8 has: glibc 2.28, and GCC 8's libgcc_s.
expect_portable() {
  local file needs
  while read -r file; do
    readelf -h "$file" 2>/dev/null | grep -qE 'Type: +(DYN|EXEC)' || continue
    needs=$(readelf -dV "$file" |
      grep -E 'libstdc\+\+|Name: (GLIBC_2\.(29|[3-9][0-9])|GLIBC_ABI|GCC_([89]|[1-9][0-9])\.)|PATH\).*(\[|:)/') || true
    [ -z "$needs" ] || fail "$file needs: $needs"
  done < <(find "$1" -type f)
}

# on_doubles PROGRAM: a V100 with a CUDA 12.0 driver, and an H100 with a CUDA 13 one.
on_doubles() {
  local machine output
  for machine in 12000:70 13000:90; do
    output=$(LD_LIBRARY_PATH=$double DEVMAT_DOUBLE_GPUS=2 DEVMAT_DOUBLE_DRIVER_VERSION=${machine%:*} \
      DEVMAT_DOUBLE_CAPABILITY=${machine#*:} "$1" selftest) || fail "$output"
    expect "$output" 'gpu:1 (test double'
  done
}

# unpack PROCESSOR: into $work/PROCESSOR.
unpack() {
  tar -xf dist/*-"$1".tar.gz -C "$work" --one-top-level="$1" --strip-components=1
  expect_portable "$work/$1"
  [ -f "$work/$1/lib/libdevmat.a" ] || fail "the archive has no static library"
}

package_x86_64() {
  use_toolchain x86_64
  compile x86_64 release all "${for_old_glibc[@]}"
  "$checks/archives.sh" build/package/x86_64 dist "$double"
  unpack x86_64
  on_doubles "$work/x86_64/bin/devmat"
  echo "And with glibc 2.28 itself:"
  CC=$toolchain/bin/x86_64-conda-linux-gnu-gcc CXX=$toolchain/bin/x86_64-conda-linux-gnu-g++ \
    RUN="$sysroot/lib64/ld-linux-x86-64.so.2 --inhibit-cache --library-path $sysroot/lib64:$toolchain/lib" \
    "$checks/use.sh" "$work/x86_64" /nonexistent
}

package_aarch64() {
  use_toolchain aarch64
  compile aarch64 release all "${for_old_glibc[@]}" "-DDEVMAT_CUDA_FATBIN=$fatbin" -DBUILD_TESTING=ON
  local build=$root/build/package/aarch64 compilers=$toolchain/bin/aarch64-conda-linux-gnu
  # The compiler keeps its run-time libraries outside the sysroot.
  cp -an "$toolchain"/lib/gcc/*/*/lib{gcc_s,stdc++}.so.* "$sysroot/lib64"
  CC=$compilers-gcc CXX=$compilers-g++ RUN="qemu-aarch64 -L $sysroot" "$checks/archives.sh" "$build" dist /nonexistent
  unpack aarch64
  qemu-aarch64 -L "$sysroot" -E "LD_PRELOAD=$work/aarch64/lib/libdevmat.so.1" "$build/bin/conformance_test" \
    --gtest_brief=1 >"$work/log" 2>&1 || fail "$(tail -n 80 "$work/log")"
  echo "The conformance suite, under qemu-user: $(grep -a PASSED "$work/log")"
}

package_windows() {
  compile windows windows all "-DDEVMAT_CUDA_FATBIN=$fatbin" -DBUILD_TESTING=ON
  tests/packaging/windows/check.sh build/package/windows dist
}

package_wheel() {
  use_toolchain x86_64
  need_conda build/package/python-new python=3.14 pip
  local tools=$root/build/package/python-new/bin options=("${for_old_glibc[@]/#-D/-Ccmake.define.}")
  "$tools/python" -m pip install -q auditwheel patchelf abi3audit
  build_wheel build/package/wheel "$work/wheel" --no-build-isolation "${options[@]}" \
    "-Ccmake.define.CUDAToolkit_ROOT=$cuda" "-Ccmake.define.DEVMAT_CUDA_FATBIN=$fatbin" -Ccmake.define.DEVMAT_CUDA=ON
  PATH=$tools:$PATH auditwheel repair --only-plat --plat manylinux_2_28_x86_64 -w dist "$work"/wheel/*.whl 2>"$work/log" ||
    fail "$(cat "$work/log")"
  local wheel python
  wheel=$(echo "$root"/dist/*-cp312-abi3-manylinux_2_28_x86_64.whl)
  "$tools/abi3audit" --strict "$wheel"
  for python in "$DEVMAT_PYTHON" "$tools/python"; do "$checks/wheel.sh" "$python" "$wheel" "$double"; done
  "$DEVMAT_PYTHON" -m pip install -q --no-deps --target "$work/installed" "$wheel"
  expect_portable "$work/installed"
  on_doubles "$work/installed/devmat/bin/devmat"
  # Only this build keeps to the stable ABI, so the suite runs on it too.
  PYTHONPATH=$work/installed LD_LIBRARY_PATH=$double "$DEVMAT_PYTHON" -m pytest -q bindings/python/tests/test_{tensor,exchange,scalars,devices,files}.py | tail -n 20
}

package_sdist() {
  need_conda build/package/python-old python=3.10 pip
  PYTHONPATH=scripts "$DEVMAT_PYTHON" -c 'import build_backend; build_backend.build_sdist("dist")' >/dev/null
  # With no optimiser, which would take most of the time.
  CC=cc CXX=c++ "$checks/wheel.sh" "$root/build/package/python-old/bin/python" "$(echo "$root"/dist/devmat-*[0-9].[0-9].tar.gz)" \
    "$double" -Ccmake.build-type=None "-Ccmake.define.CUDAToolkit_ROOT=$cuda" "-Ccmake.define.DEVMAT_CUDA_FATBIN=$fatbin"
}

if [ $# -eq 0 ]; then
  rm -rf dist
  set -- x86_64 wheel sdist aarch64 windows
fi
for part in "$@"; do [ "$(type -t "package_$part")" = function ] || fail "there is no part '$part'"; done
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
need_kernels
for part in "$@"; do
  echo "=== $part"
  "package_$part"
done
cd dist
sha256sum devmat* >SHA256SUMS
ls -l
