#!/usr/bin/env bash
# rehearse.sh BUNDLE: runs a copy of the bundle, outside the checkout, on the test double. Then shows that a run which
# proves nothing is not a pass.
set -euo pipefail
root=$(cd "$(dirname "$0")/../../.." && pwd)
original=$(realpath "$1")
# shellcheck source=scripts/expect.sh
source "$root/scripts/expect.sh"
enter_scratch_folder
unset LD_LIBRARY_PATH PYTHONPATH
cp -a "$original" "the bundle"
bundle="$work/the bundle"

for file in "$bundle"/{bin/*,lib/*,cuda_double/*,python/devmat/*.so}; do
  dynamic=$(readelf -d "$file")
  if grep -F "$root" <<<"$dynamic"; then fail "$file looks for libraries in the checkout"; fi
  if sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p' <<<"$dynamic" |
    grep -vE '^(ld-linux.*|lib(c|m|dl|rt|pthread|stdc\+\+|gcc_s|devmat|cuda|cuda_double|cublas|cublasLt))\.so'; then
    fail "$file needs a library that another machine may lack"
  fi
done
[[ $("$bundle/run" --help) =~ at\ most\ ([0-9]+)\ s && ${BASH_REMATCH[1]} -le 480 ]] || fail "the default steps may outlast 8 minutes"

# Prints the report in one line, such as "rehearsal passed; selftest=passed; nccl=skipped;".
report() {
  "$DEVMAT_PYTHON" -c 'import json
report = json.load(open("out/report.json"))
print("rehearsal" if report["rehearsal"] else "real", "passed;" if report["passed"] else "no pass;",
      *("{name}={status};".format(**step) for step in report["steps"]))'
}

# refused REASON [ARGUMENT...]
refused() {
  local output
  if output=$("$bundle/run" --out out "${@:2}"); then fail "this should not be a pass: $output"; fi
  expect "$output" "$1"
  expect "$(report)" 'no pass;'
}

"$bundle/run" --rehearse --out out || fail "$(tail -n 200 out/log.txt)"
for fact in 'rehearsal passed;' {selftest,main-job,benchmarks,experiments,conformance,conformance-built-in}=passed \
  {exchange,memcheck}=skipped; do
  expect "$(report)" "$fact"
done
[ ! -f "$bundle/cuda_double/libnccl.so.2" ] || expect "$(report)" nccl=passed
expect "$(<out/log.txt)" "The products went to $bundle/cuda_double/libcublas"
expect "$(<out/log.txt)" 'needs a real card'
[ "$(find out -type f | wc -l)" = 2 ] || fail "the run left more than a log and a report: $(ls out)"

DEVMAT_CUBLAS=off refused 'there is no cuBLAS' --rehearse selftest
DEVMAT_CUBLAS=off refused 'did not pass: main-job' --rehearse main-job selftest
expect "$(report)" 'main-job=failed; selftest=passed;'
expect "$(<out/log.txt)" 'NOT THROUGH CUBLAS'
CUDA_VISIBLE_DEVICES='' refused 'there is no GPU' --rehearse selftest
LD_LIBRARY_PATH=$bundle/cuda_double refused "the test double's" selftest

printf '#!/bin/sh\nsleep 60\n' >"$bundle/bin/main_job"
refused 'timed out' --rehearse --timeout 1 main-job versions
[[ $(report) == *'main-job=timed out; versions='* && $(report) != *'not run'* ]] || fail "a hang stopped the run: $(report)"
echo "The bundle works on the test double, and refuses what it should."
