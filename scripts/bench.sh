#!/usr/bin/env bash
# Builds the benchmarks, and compares devmat's CPU GEMM with OpenBLAS, oneDNN, BLIS, MKL and libxsmm.
#
#   scripts/bench.sh [OPTION...]          the comparison; --help lists its options
#   scripts/bench.sh google [OPTION...]   the Google Benchmark program
#
# The other libraries (about 1 GB) are installed from conda-forge under .deps/, unless DEVMAT_BENCH_PEERS names a
# prefix that has them. ./dev bench also installs libxsmm and NumPy.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
build=$root/build/bench

install_peers() {
  local tool
  tool=$(command -v micromamba || command -v mamba || command -v conda) || {
    echo "bench: install micromamba or conda to fetch the other libraries, or set DEVMAT_BENCH_PEERS" >&2
    exit 1
  }
  echo "bench: installing libopenblas, onednn, blis and mkl from conda-forge into $1" >&2
  rm -rf "$1"
  # BLIS also comes in builds without threads.
  "$tool" create --yes --quiet --prefix "$1" --override-channels --channel conda-forge \
    libopenblas onednn 'blis=*=pthreads*' mkl >&2
  touch "$1/complete"
}

if [[ -z ${DEVMAT_BENCH_PEERS:-} ]]; then
  export DEVMAT_BENCH_PEERS=$root/.deps/bench-peers
  [[ -e $DEVMAT_BENCH_PEERS/complete || ${1:-} == --help ]] || install_peers "$DEVMAT_BENCH_PEERS"
fi

cmake -S "$root" -B "$build" -DCMAKE_BUILD_TYPE=Release -DDEVMAT_BUILD_BENCH=ON -DBUILD_TESTING=OFF -DDEVMAT_CUDA=OFF \
  -DDEVMAT_BUILD_CLI=OFF -DDEVMAT_BUILD_EXAMPLES=OFF >/dev/null
cmake --build "$build" --parallel "$(getconf _NPROCESSORS_ONLN)" --target gemm_worker gemm_benchmark >&2

if [[ ${1:-} == google ]]; then
  exec "$build/bin/gemm_benchmark" "${@:2}"
fi
exec python3 "$root/bench/gemm/compare.py" --worker "$build/bin/gemm_worker" "$@"
