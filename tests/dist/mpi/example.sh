#!/usr/bin/env bash
# example.sh MPIRUN EXAMPLE: two processes train as one does, and a failure ends the job.
set -euo pipefail
mpirun=$1
example=$2

fail() { echo "FAILED: $*" >&2; exit 1; }

one=$("$mpirun" -n 1 "$example" 3)
two=$("$mpirun" -n 2 "$example" 3)
grep -qx "ranks: 2, transport: $DEVMAT_TEST_EXPECT_TRANSPORT" <<<"$two" || fail "the wrong group: $two"
paste <(grep loss <<<"$one") <(grep loss <<<"$two") | awk '
  { print; if (!(($4 - $8) ^ 2 < 1e-10)) differ = 1; if (NR == 1) first = $4; last = $4 }
  END { exit differ || NR != 3 || last > first / 2 }' || fail "the losses differ, or do not fall"

# The second process is refused its trainer, while the first would wait for it for a minute.
SECONDS=0
output=$("$mpirun" -n 1 "$example" 3 : -n 1 "$example" -1 2>&1) && fail "a failed job succeeded: $output"
grep -q "process 1: .*max_epochs" <<<"$output" || fail "no reason in: $output"
[ $SECONDS -lt 55 ] || fail "the job was not aborted"
