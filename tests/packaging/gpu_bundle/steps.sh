# shellcheck shell=bash
# shellcheck disable=SC2317  # functions are called by name
# The steps of `run`, which sources this file. Each is a function that runs in its own shell, in the bundle's folder.
# The last line that it prints goes into the report. `run` exports REHEARSAL (0 or 1), PYTHON (empty if none fits),
# NO_PYTHON (why) and HAS_CUBLAS (0 or 1).

# NAME:SECONDS, the most telling first. With the start-up and a second's grace each, the defaults must fit in 8 minutes.
# shellcheck disable=SC2034
default_steps=(versions:10 selftest:15 main-job:25 benchmarks:70 experiments:30 beside-pytorch:30 conformance:35
               conformance-built-in:30 exchange:40 nccl:20 vulkan:50 memcheck:45 racecheck:25 synccheck:20)
# shellcheck disable=SC2034
other_steps=(own-kernel:20 suites:180 python:240 vulkan-conformance:300)

skipped=77

skip() {
  echo "$1"
  exit $skipped
}

# on_a_card VALUE VALUE_IN_REHEARSAL
on_a_card() { if [ "$REHEARSAL" = 0 ]; then echo "$1"; else echo "$2"; fi; }

need_card() { [ "$REHEARSAL" = 0 ] || skip "$1 cannot run on the test double"; }
need_cublas() { [ "$HAS_CUBLAS" = 1 ] || skip "there is no cuBLAS"; }

# need_python [MODULE...]
need_python() {
  [ -n "$PYTHON" ] || skip "$NO_PYTHON"
  local module
  for module in "$@"; do
    "$PYTHON" -c "import importlib.util as u, sys; sys.exit(u.find_spec('$module') is None)" || skip "$PYTHON lacks $module"
  done
}

toolkits() { printf '%s\n' "${CUDA_HOME:-}" "${CUDA_PATH:-}" "${CONDA_PREFIX:-}" /usr/local/cuda* | grep '^/'; }

find_sanitizer() { PATH=$PATH:$(toolkits | sed 's|$|/bin|' | paste -sd:) command -v compute-sanitizer; }

# gtest PROGRAM FILTER [LAUNCHER...]. GoogleTest would pass if the filter matched nothing.
gtest() {
  local tests
  tests=$("bin/$1" --gtest_list_tests "--gtest_filter=$2" | grep -c '^  ') || { echo "$1 has no test like $2"; return 1; }
  echo "--- $1 $2: $tests tests"
  "${@:3}" "bin/$1" --gtest_brief=1 "--gtest_filter=$2"
}

# each COMMAND ARGUMENT...: runs the command on each argument, whatever became of the one before.
each() {
  local argument failed=()
  for argument in "${@:2}"; do "$1" "$argument" || failed+=("$argument"); done
  if [ ${#failed[@]} -gt 0 ]; then
    echo "failed: ${failed[*]}"
    return 1
  fi
  echo "${*:2}"
}

step_versions() {
  local sanitizer
  cat VERSION
  uname -srm
  getconf GNU_LIBC_VERSION
  if [ "$REHEARSAL" = 0 ] && command -v nvidia-smi; then nvidia-smi; fi
  if sanitizer=$(find_sanitizer); then "$sanitizer" --version; else echo "There is no compute-sanitizer."; fi
  if [ -z "$PYTHON" ]; then echo "$NO_PYTHON"; else
    "$PYTHON" -c '
import importlib.metadata, re, sys
print(sys.executable, sys.version)
for package in importlib.metadata.distributions():
    if re.match("torch$|cupy|numpy$|pytest$|hypothesis$|nvidia.(cublas|nccl)", package.name or ""):
        print(package.name, package.version)'
  fi
  bin/devmat devices | tee /dev/stderr | sed -n '/^gpu:0 .* works/ { s| (/.*||; s| (tried.*||; p }'
}

step_selftest() { bin/devmat selftest; }

step_main-job() { bin/main_job data/fashion-mnist-images-idx3-ubyte "$(on_a_card 10000 500)"; }

step_benchmarks() {
  need_cublas
  # This program links cuBLAS, so the loader must find the one that the library found.
  local folder options
  folder=$(bin/devmat devices | sed -n 's|.* (\(/.*\)/libcublas[^/]*).*|\1|p' | head -n 1)
  read -ra options < <(on_a_card "" --small)
  local -x LD_LIBRARY_PATH=$LD_LIBRARY_PATH${folder:+:$folder}
  stdbuf -oL bin/bench_gpu "${options[@]}" &&
    DEVMAT_CUBLAS=off stdbuf -oL bin/bench_gpu "${options[@]}" &&
    on_a_card "the log has the figures, and says which targets were met" "small sizes; the figures mean nothing"
}

step_experiments() {
  local options
  read -ra options < <(on_a_card "" --quick)
  experiment() { bin/devmat bench "$1" "${options[@]}"; }
  each experiment log transfers crossover two-gpus
}

step_beside-pytorch() {
  need_card "PyTorch"
  need_python torch
  "$PYTHON" -c 'import runpy, sys, torch
if not torch.cuda.is_available():
    print("this PyTorch has no CUDA")
    sys.exit(77)
runpy.run_path("bench/log_beside_pytorch.py", run_name="__main__")' bin/devmat cuda:0
}

step_conformance() {
  need_cublas
  gtest conformance_test '-*/cpu' | tee /dev/stderr | grep -E '^\[  (PASSED|FAILED|SKIPPED) +\] [0-9]' | xargs
}

step_conformance-built-in() {
  on_gpu0() { DEVMAT_CUBLAS=off gtest "$1" '*/gpu0'; }
  each on_gpu0 cuda_test conformance_test
}

step_exchange() {
  need_python numpy pytest hypothesis
  "$PYTHON" -m pytest -q -m gpu bindings/python/tests/test_exchange.py
  local alone=$? summary reasons
  summary=$("$PYTHON" -m pytest -q bindings/python/tests/test_real_gpu.py | tee /dev/stderr) || return 1
  [ $alone = 0 ] || { echo "test_exchange.py failed"; return 1; }
  if grep -q '^SKIPPED' <<<"$summary"; then
    reasons=$(sed -n 's/^SKIPPED [^:]*:[0-9]*: //p' <<<"$summary" | sort -u | paste -sd';')
    skip "devmat's side passed; with PyTorch and CuPy, $(tail -n 1 <<<"$summary" | sed 's/ in .*//'): $reasons"
  fi
}

step_nccl() { bin/one_rank_group; }

need_vulkan() {
  [ -f bin/vulkan_test ] || skip "this build has no Vulkan back end"
  export DEVMAT_GPU_PLATFORM=vulkan
  local found
  found=$(bin/devmat devices | grep '^gpu:0 (.*) works') || skip "there is no working Vulkan device"
  [[ $REHEARSAL = 1 || $found != *"software driver"* ]] || skip "Vulkan's first device is a software driver"
}

step_vulkan() {
  local options
  need_vulkan
  read -ra options < <(on_a_card "" --small)
  bin/devmat selftest && stdbuf -oL bin/bench_vulkan "${options[@]}" &&
    on_a_card "selftest passed; the log has the figures" "selftest passed, with no hardware; the figures mean nothing"
}

step_vulkan-conformance() {
  need_vulkan
  gtest vulkan_test 'Kernels.*' && gtest conformance_test '*/gpu0'
}

# sanitize TOOL FILTER. The tests provoke errors from the driver on purpose, so only the kernels' own count.
sanitize() {
  local tool=$1 filter=$2 sanitizer
  if [ "$REHEARSAL" = 1 ]; then gtest conformance_test "$filter" true || return; fi
  need_card compute-sanitizer
  sanitizer=$(find_sanitizer) || skip "there is no compute-sanitizer, which comes with the full CUDA toolkit"
  under_the_tool() {
    DEVMAT_CUBLAS=off gtest "$1" "$filter" "$sanitizer" --tool "$tool" --error-exitcode 1 --report-api-errors no
  }
  each under_the_tool cuda_test conformance_test
}

# The suites of the kernels that share memory or wait for each other.
cooperating='On/Kernels.*:On/Reductions.*/gpu0:On/Softmaxes.*/gpu0:On/TopKs.*/gpu0:On/Training.*/gpu0'

step_memcheck() { sanitize memcheck '*/gpu0-On/Files.*:On/Memory.*:On/Fit.*'; }
step_racecheck() { sanitize racecheck "$cooperating"; }
step_synccheck() { sanitize synccheck "$cooperating"; }

step_own-kernel() {
  need_card "NVIDIA's runtime"
  bin/example_own_kernel
}

step_suites() {
  whole() { gtest "$1" '*'; }
  each whole dist_test process_test reliability_test
}

step_python() {
  need_python numpy pytest hypothesis
  "$PYTHON" -m pytest -q -m gpu bindings/python/tests
}
