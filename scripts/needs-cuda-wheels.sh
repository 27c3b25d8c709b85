#!/bin/sh
# Succeeds if a build here needs NVIDIA's wheels to get a CUDA compiler: they exist for this platform, and the first
# nvcc in CMake's order of search is missing or older than CUDA 12.
#   needs-cuda-wheels.sh [--ignore-toolkit]
case $(uname -sm) in
  "Linux x86_64" | "Linux aarch64") getconf GNU_LIBC_VERSION >/dev/null 2>&1 || exit 1 ;;
  *) exit 1 ;;
esac
[ "$1" != --ignore-toolkit ] || exit 0

# shellcheck disable=SC2154
for nvcc in "${CUDAToolkit_ROOT:+$CUDAToolkit_ROOT/bin/nvcc}" "$(command -v nvcc)" "${CUDA_PATH:+$CUDA_PATH/bin/nvcc}" \
  /usr/local/cuda/bin/nvcc $(printf '%s\n' /usr/local/cuda-*/bin/nvcc | sort -rV); do
  [ -x "$nvcc" ] || continue
  "$nvcc" --version 2>/dev/null | grep -qE ' V(1[2-9]|[2-9][0-9])\.' && exit 1
  break
done
exit 0
