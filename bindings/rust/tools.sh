# shellcheck shell=bash
# Sourced by check.sh and lint.sh: finds Cargo, enters the crate, and keeps build products under build/.

cd "$(dirname "${BASH_SOURCE[0]}")" || exit
export PATH=$PATH:$HOME/.cargo/bin CARGO_NET_OFFLINE=true CARGO_INCREMENTAL=0
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/../../build/rust}

# need_cargo SUBCOMMAND
need_cargo() {
  cargo "$1" --help >/dev/null 2>&1 && return
  echo "'cargo $1' is missing. Install the Rust that Cargo.toml names, or a later one, with clippy and rustfmt:" \
    "through rustup, or with 'micromamba install -c conda-forge rust'." >&2
  exit 1
}
