#!/usr/bin/env bash
# Builds devmat, then tests and times it on this machine's GPUs. It needs a compiler, CMake and CUDA, and no network:
# see docs/gpu-testing.md. Arguments go to CMake.
set -euo pipefail
cd "$(dirname "$0")/.."
build=build/gpu-check
bin=$PWD/$build/bin
failed=()

refuse() {
  echo "gpu-check: $1" >&2
  exit 1
}

# A step that fails does not stop the others: time on a GPU is too dear to learn one fact a run.
step() {
  printf '\n== %s\n' "$1"
  "${@:2}" || failed+=("$1")
}

make_targets() { cmake --build $build --parallel "$(nproc)" --target "$@"; }

# Machine code for the cards at hand alone compiles fastest. Without nvidia-smi, the list is empty: the usual cards.
cards=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | grep -E '^[0-9]+\.[0-9]$' | tr -d . |
  sort -u | paste -sd';') || cards=
cmake -S . -B $build -DCMAKE_BUILD_TYPE=Release -DBUILD_TESTING=ON "-DDEVMAT_CUDA_ARCHITECTURES=$cards" "$@" ||
  refuse "CMake failed. With no network, run ./dev offline-deps on another machine first, and copy .deps/ here too."
make_targets devmat_cli

devices=$("$bin/devmat" devices)
echo "$devices"
if grep -q 'test double' <<<"$devices"; then refuse "these GPUs are the test double's. Take it off LD_LIBRARY_PATH."; fi
DEVMAT_TEST_EXPECT_GPUS=$(grep -cE '^gpu:[0-9]+ \(.*\) works' <<<"$devices") || refuse "there is no GPU that works."
export DEVMAT_TEST_EXPECT_GPUS
make_targets all

# The tests provoke errors from the driver on purpose, so only the kernels' own count.
sanitize() {
  local sanitizer
  sanitizer=$(command -v compute-sanitizer || command -v "${CUDA_HOME:-/usr/local/cuda}/bin/compute-sanitizer") ||
    { echo "compute-sanitizer was not found. It comes with the full CUDA toolkit."; return 1; }
  for program in cuda_test conformance_test; do
    DEVMAT_CUBLAS=off "$sanitizer" --tool "$1" --error-exitcode 1 --report-api-errors no \
      "$bin/$program" --gtest_brief=1 '--gtest_filter=*/gpu0' || return 1
  done
}

step "the suites that run on every device" \
  ctest --test-dir $build --label-regex each_machine --no-tests=error --output-on-failure
step "our kernels, and the names of NVIDIA's symbols" "$bin/cuda_test" --gtest_brief=1 '--gtest_filter=*/gpu0:RealSymbols.*'
for program in cuda_test conformance_test; do
  step "$program without cuBLAS" env DEVMAT_CUBLAS=off "$bin/$program" --gtest_brief=1 '--gtest_filter=*/gpu0'
done
step "devmat selftest" "$bin/devmat" selftest
step "the caller's own kernel" "$bin/example_own_kernel"
for tool in memcheck racecheck synccheck; do step "compute-sanitizer $tool" sanitize $tool; done
step "benchmarks" "$bin/bench_gpu"
for experiment in crossover transfers log two-gpus; do step "devmat bench $experiment" "$bin/devmat" bench $experiment; done
python=${DEVMAT_PYTHON:-python3}
if "$python" -c 'import sys, torch; sys.exit(not torch.cuda.is_available())' 2>/dev/null; then
  step "the log experiment beside PyTorch" "$python" bench/experiments/log_beside_pytorch.py "$bin/devmat" cuda:0
else
  printf '\n%s has no PyTorch with CUDA, so there is no comparison with it.\n' "$python"
fi

test_python() {
  cmake $build -DDEVMAT_BUILD_PYTHON=ON "-DPython_EXECUTABLE=$(command -v "$python")" && make_targets devmat_python &&
    PYTHONPATH=$PWD/$build/python "$python" -m pytest -q -m gpu
}
if "$python" -c 'import hypothesis, nanobind, numpy, pytest' 2>/dev/null; then
  step "the Python package, and its exchange with PyTorch and CuPy" test_python
else
  printf '\n%s lacks hypothesis, nanobind, numpy or pytest, so the Python package is not tested.\n' "$python"
fi

echo
if [ ${#failed[@]} -gt 0 ]; then refuse "these steps failed:$(printf '\n  %s' "${failed[@]}")"; fi
echo "gpu-check: passed on $DEVMAT_TEST_EXPECT_GPUS GPU(s). The benchmarks above say which speed targets were met."
