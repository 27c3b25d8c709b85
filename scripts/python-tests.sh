#!/usr/bin/env bash
# python-tests.sh PYTHON BUILD [PYTEST OPTIONS]: tests the package that DEVMAT_BUILD_PYTHON built, and the manual's code.
set -euo pipefail
python=$1
build=$(cd "$2" && pwd)
shift 2
cd "$(dirname "$0")/.."
export PYTHONPATH=$build/python DEVMAT_BUILD_FOLDER=$build

on_the_double() {
  if [ ! -d "$build/cuda_double" ]; then
    echo "Skipped: this build has no CUDA test double."
    return
  fi
  LD_LIBRARY_PATH=$build/cuda_double${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} DEVMAT_DOUBLE_GPUS=2 \
    DEVMAT_TEST_EXPECT_GPUS=2 "$python" -m pytest -q -m gpu "$@"
}

on_the_double "$@" >"$build/python-tests-on-the-double.log" 2>&1 &
double=$!
status=0
echo "Python tests with no GPU"
CUDA_VISIBLE_DEVICES='' DEVMAT_TEST_EXPECT_GPUS=0 "$python" -m pytest -q -m 'not gpu' "$@" || status=$?
echo "Python tests on the test double"
wait "$double" || status=$?
cat "$build/python-tests-on-the-double.log"
exit "$status"
