#!/usr/bin/env bash
# Runs rustfmt, Clippy and rustdoc, with warnings as errors. None needs the library.
set -euo pipefail
# shellcheck source=bindings/rust/tools.sh
source "$(dirname "$0")/tools.sh"
need_cargo fmt
need_cargo clippy

export DOCS_RS=1
cargo fmt --check
cargo clippy --quiet --locked --all-targets -- -D warnings
RUSTDOCFLAGS='-D warnings' cargo doc --quiet --locked
