#!/usr/bin/env bash
# sanitize.sh BUILD [CTEST OPTIONS]: runs the C++ suites of a build folder under AddressSanitizer with
# UndefinedBehaviorSanitizer, then under ThreadSanitizer (docs/reliability.md). Run it through ./dev, which builds them.
set -euo pipefail

build=$1
shift

# GCC 12's runtimes cannot place their shadow memory under the wider address randomisation of some kernels.
fixed_addresses=(setarch "$(uname -m)" --addr-no-randomize)
"${fixed_addresses[@]}" true 2>/dev/null || fixed_addresses=()

status=0
for sanitizer in address thread; do
  "${fixed_addresses[@]}" ctest --test-dir "$build/sanitize/$sanitizer" --parallel "$(nproc)" --output-on-failure \
    --no-tests=error "$@" || status=1
done
exit $status
