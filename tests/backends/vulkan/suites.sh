#!/usr/bin/env bash
# suites.sh BUILD: the suites that run on every device, and the examples, on lavapipe. Run it through ./dev vulkan.
set -euo pipefail
build=$1
cd "$(dirname "$0")/../../.."
run=$build/vulkan_loader/run
[ -x "$run" ] || { echo "This build has no Vulkan back end, or there is no lavapipe." >&2; exit 1; }
export PYTHONPATH=$build/python DEVMAT_BUILD_FOLDER=$build DEVMAT_TEST_EXPECT_GPUS=1

gtest() { "$1" "$build/bin/$2_test" --gtest_brief=1 "--gtest_filter=$3"; }

conformance() { gtest "$run" conformance '*/gpu0'; }

the_rest() {
  gtest "$run" reliability 'RandomPrograms.Match*'
  echo "Without float64"
  DEVMAT_TEST_VULKAN_NO_FLOAT64=1 gtest "$run" vulkan 'Kernels.*'
  DEVMAT_TEST_VULKAN_NO_FLOAT64=1 "$run" "$DEVMAT_PYTHON" -m pytest -q tests/backends/vulkan
  echo "With float64"
  gtest "$run" vulkan 'Kernels.Functions*'
  "$run" "$DEVMAT_PYTHON" -m pytest -q -m gpu bindings/python/tests
  if [ -x "$run-newer" ]; then
    DEVMAT_TEST_EXPECT_COOPERATIVE=1 gtest "$run-newer" vulkan 'Kernels.Half*'
  else
    echo "Skipped: cooperative matrices need conda-forge's lavapipe, and so micromamba."
  fi
}

# The driver compiles on one thread, so two halves run at once.
conformance >"$build/vulkan-conformance.log" 2>&1 &
first=$!
the_rest >"$build/vulkan-rest.log" 2>&1 &
status=0
wait $! || status=$?
wait $first || status=$?
cat "$build"/vulkan-{conformance,rest}.log
exit $status
