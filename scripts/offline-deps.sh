#!/usr/bin/env bash
# Copies the build dependencies into .deps/offline, so that this tree builds on a machine that has only a compiler,
# CMake and CUDA. Run it where they are installed or can be fetched, then copy the tree with .deps.
set -euo pipefail
cd "$(dirname "$0")/.."

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
rm -rf .deps/offline
# The CMake files name each dependency once, and copy it when they find it.
cmake -S . -B "$scratch" -DDEVMAT_COPY_OFFLINE=ON -DBUILD_TESTING=ON --log-level=WARNING >/dev/null
du -sh .deps/offline
