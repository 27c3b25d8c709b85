# shellcheck shell=bash
# What ./dev installs, and how it builds. Sourced, with the repository's root as the working folder.

build_packages=(build-essential cmake ninja-build ccache pkg-config libfmt-dev libcli11-dev nlohmann-json3-dev zlib1g-dev
                librandom123-dev libutfcpp-dev)
test_packages=(git libgtest-dev libgmock-dev libbenchmark-dev libdlpack-dev python3-dev python3-venv openmpi-bin
               libopenmpi-dev dataset-fashion-mnist libblas-test glslc libvulkan-dev mesa-vulkan-drivers
               vulkan-validationlayers)
language_packages=(golang-go default-jdk-headless libjna-java gfortran mono-mcs mono-runtime)
lint_packages=(clang clang-format clang-tidy shellcheck golang-go)
abi_packages=(clang abigail-tools)
other_build_packages=(clang dpkg-dev file g++-aarch64-linux-gnu qemu-user googletest)
windows_packages=(g++-mingw-w64-x86-64-posix libz-mingw-w64-dev wine wine64 googletest llvm lld clang unzip)

export PIP_ROOT_USER_ACTION=ignore PIP_DISABLE_PIP_VERSION_CHECK=1

# Installs those of the Debian packages that are missing.
need_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed. The build expects: $*"
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [ "$(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  echo "Installing with apt-get: ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Sets DEVMAT_PYTHON to an interpreter with the tests' packages, unless the caller has. PyTorch's small CPU build is on
# conda-forge, so without micromamba the tests that compare with PyTorch skip.
need_python() {
  [ -z "${DEVMAT_PYTHON:-}" ] || return 0
  local prefix=$PWD/build/python list=scripts/python-requirements.txt
  export DEVMAT_PYTHON=$prefix/bin/python
  cmp -s $list "$prefix/requirements.txt" && return
  rm -rf "$prefix"
  if command -v micromamba >/dev/null; then
    echo "Installing from conda-forge into build/python: Python, PyTorch for the CPU"
    micromamba create -y -q -p "$prefix" --override-channels -c conda-forge python=3.12 pip numpy pytorch-cpu
  else
    python3 -m venv "$prefix"
  fi
  echo "Installing with pip into build/python: $(grep -v '^#' $list | xargs)"
  "$DEVMAT_PYTHON" -m pip install -q --no-compile -r $list
  cp $list "$prefix/requirements.txt"
}

# With no toolkit, nvcc and CUDA's headers come from NVIDIA's wheels. CMake looks for them in .deps/cuda.
need_cuda() {
  local list=scripts/cuda-requirements.txt python=${DEVMAT_PYTHON:-}
  if cmp -s $list .deps/cuda/requirements.txt || ! scripts/needs-cuda-wheels.sh; then return; fi
  rm -rf .deps/cuda
  if [ -z "$python" ]; then
    need_packages python3-venv
    python3 -m venv .deps/cuda/python
    python=.deps/cuda/python/bin/python
  fi
  echo "There is no CUDA toolkit. Installing with pip into .deps/cuda: $(grep -v '^#' $list | xargs)"
  "$python" -m pip install -q --no-deps --target .deps/cuda -r $list
  cp $list .deps/cuda/requirements.txt
}

# need_numpy_wheels PYTHON: PyPI's NumPy and SciPy, which call BLAS by other names than conda's and Debian's do. It prints
# their folder.
need_numpy_wheels() {
  local folder
  folder=$PWD/.deps/numpy-$("$1" -c 'import sys; print(sys.implementation.cache_tag)')
  if [ ! -d "$folder/scipy" ]; then
    echo "Installing with pip into .deps: numpy scipy" >&2
    "$1" -m pip install -q --no-compile --only-binary :all: --target "$folder" numpy scipy >&2
  fi
  echo "$folder"
}

# Debian's glslc and lavapipe are too old for cooperative matrices. CMake prefers those in .deps/vulkan.
need_newer_vulkan() {
  if [ -x .deps/vulkan/bin/glslc ] || ! command -v micromamba >/dev/null; then return; fi
  echo "Installing from conda-forge into .deps/vulkan: glslc, lavapipe, Vulkan's headers and validation layers"
  micromamba create -y -q -p "$PWD/.deps/vulkan" --override-channels -c conda-forge shaderc mesa-lavapipe \
    libvulkan-headers vulkan-validation-layers
}

need_test_tools() {
  need_packages "${build_packages[@]}" "${test_packages[@]}"
  need_python
  need_cuda
  need_newer_vulkan
  # The test double is compiled against nvml.h, which the compiler's wheels and some toolkits lack.
  local nvcc
  nvcc=$(command -v nvcc .deps/cuda/nvidia/cu13/bin/nvcc | head -n 1) || true
  if [ -n "$nvcc" ] && [ ! -f "${nvcc%/*}/../include/nvml.h" ] && [ ! -d .deps/nvml ]; then
    echo "Installing with pip into .deps/nvml: nvidia-nvml-dev"
    "$DEVMAT_PYTHON" -m pip install -q --no-deps --target .deps/nvml nvidia-nvml-dev
  fi
}

need_quick_clang_tidy() {
  if [ -x build/clang-tidy/bin/clang-tidy ] || ! command -v micromamba >/dev/null; then return; fi
  echo "Installing from conda-forge into build/clang-tidy: clang-tidy 22"
  micromamba create -y -q -p "$PWD/build/clang-tidy" --override-channels -c conda-forge clang-tools=22.1 clang-22
}

# need_conda FOLDER PACKAGE...: installs the packages there, unless it has them. Fails without micromamba.
need_conda() {
  [ "$(cat "$1/packages.txt" 2>/dev/null)" != "${*:2}" ] || return 0
  command -v micromamba >/dev/null || return
  echo "Installing from conda-forge into $1: ${*:2}"
  rm -rf "$1"
  micromamba create -y -q -p "$PWD/$1" --override-channels -c conda-forge "${@:2}" && echo "${*:2}" >"$1/packages.txt"
}

# One run of apt is quicker than one for each command, and conda's Python need not wait for it.
need_everything() {
  if command -v micromamba >/dev/null; then
    need_python
    need_quick_clang_tidy
  fi &
  need_packages "${build_packages[@]}" "${test_packages[@]}" "${language_packages[@]}" "${lint_packages[@]}" \
    "${abi_packages[@]}" "${other_build_packages[@]}" "${windows_packages[@]}"
  wait $!
  need_test_tools
}

configure() {
  local options=()
  use_ccache
  if [ ! -f "build/$1/CMakeCache.txt" ] && command -v ninja >/dev/null; then options+=(-G Ninja); fi
  if [ "$1" = dev ]; then options+=(-DDEVMAT_BUILD_PYTHON=ON -DDEVMAT_BUILD_BENCH=ON "-DPython_EXECUTABLE=$DEVMAT_PYTHON"); fi
  cmake --preset "$1" "${options[@]}" | grep 'devmat:'
}

# build PRESET [TARGET...]
build() {
  configure "$1"
  cmake --build --preset "$1" --parallel "$(nproc)" ${2:+--target} "${@:2}"
}

# build_wheel BUILD_FOLDER OUTPUT_FOLDER [PIP_OPTION...]
build_wheel() {
  # Unless told otherwise, the build takes the compilers and flags that Python was made with.
  CC=${CC:-cc} CXX=${CXX:-c++} "$DEVMAT_PYTHON" -m pip wheel -q --no-deps -w "$2" . \
    -C "build-dir=$1" -C cmake.define.DEVMAT_WERROR=ON "${@:3}"
}

use_ccache() {
  command -v ccache >/dev/null || return 0
  export CMAKE_C_COMPILER_LAUNCHER=ccache CMAKE_CXX_COMPILER_LAUNCHER=ccache
  # With relative paths, builds in other folders reuse these objects.
  export CCACHE_BASEDIR=${CCACHE_BASEDIR:-$PWD}
}
