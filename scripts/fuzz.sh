#!/usr/bin/env bash
# fuzz.sh [SECONDS [TARGET...]]: runs each libFuzzer target of tests/reliability/fuzz for that much CPU time (300 by default; 0 only
# builds), under ASan and UBSan and a memory cap. Needs Clang with its runtime (clang, libclang-rt-dev). FUZZ_OPTIONS adds
# libFuzzer options. The corpus grows in build/fuzz/corpus/TARGET; an input that fails is saved in build/fuzz/findings,
# and `build/fuzz/bin/TARGET_fuzz FILE` runs it again.
set -euo pipefail
cd "$(dirname "$0")/.."

seconds=${1:-300}
targets=("${@:2}")
read -ra options <<<"${FUZZ_OPTIONS:-}"
[ ${#targets[@]} -gt 0 ] || mapfile -t targets < <(basename -s _fuzz.cpp tests/reliability/fuzz/*_fuzz.cpp)

cmake -S . -B build/fuzz -DDEVMAT_FUZZ=ON -DDEVMAT_CUDA=OFF -DCMAKE_BUILD_TYPE=None --log-level=WARNING \
  -DCMAKE_C_COMPILER="${CC:-clang}" -DCMAKE_CXX_COMPILER="${CXX:-clang++}" \
  -DCMAKE_CXX_FLAGS="-O1 -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all"
cmake --build build/fuzz --target "${targets[@]/%/_fuzz}"
[ "$seconds" != 0 ] || exit 0

mkdir -p build/fuzz/findings
status=0
for target in "${targets[@]}"; do
  python3 tests/reliability/fuzz/seeds.py "$target" "build/fuzz/corpus/$target"
  log=build/fuzz/$target.log
  # Deflate inflates 4 KiB to 4 MiB at most, so a larger allocation has trusted a header.
  "build/fuzz/bin/${target}_fuzz" "build/fuzz/corpus/$target" -max_len=4096 -timeout=10 -malloc_limit_mb=32 \
    -rss_limit_mb=1024 -print_final_stats=1 -artifact_prefix="build/fuzz/findings/$target-" "${options[@]}" >"$log" 2>&1 &
  # libFuzzer's own limit goes by the clock, which a busy machine would run down.
  while used=$(ps -o cputimes= -p $!) && [ "$used" -lt "$seconds" ]; do sleep 1; done
  [ -z "$used" ] || kill -USR1 $!
  if wait $! && [ -n "$used" ]; then
    echo "$target: $((used)) CPU seconds, $(grep -oP 'number_of_executed_units: \K.*' "$log") executions," \
      "$(grep -oP 'cov: \d+ ft: \d+ corp: \d+' "$log" | tail -n 1)"
  else
    tail -n 60 "$log"
    status=1
  fi
done
exit $status
