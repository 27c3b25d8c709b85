#!/usr/bin/env bash
# Builds the crate against an installed library, and runs its tests on the CPU and on two devices of the test double.
#   check.sh PREFIX [DOUBLE_FOLDER]
set -euo pipefail
[ $# -ge 1 ] || { echo "usage: $0 PREFIX [DOUBLE_FOLDER]" >&2; exit 2; }
prefix=$(cd "$1" && pwd)
double=${2:+$(cd "$2" && pwd)}
# shellcheck source=bindings/rust/tools.sh
source "$(dirname "$0")/tools.sh"
need_cargo test
command -v pkg-config >/dev/null || { echo "Install pkg-config." >&2; exit 1; }

package=$(find "$prefix"/lib* -name devmat.pc -print -quit)
[ -n "$package" ] || { echo "$prefix holds no devmat.pc: run 'cmake --install BUILD --prefix $prefix'." >&2; exit 1; }
unset DEVMAT_LIB_DIR LD_LIBRARY_PATH
export PKG_CONFIG_PATH=${package%/*}
lib=${PKG_CONFIG_PATH%/*}

echo "Rust, on the CPU"
CUDA_VISIBLE_DEVICES='' DEVMAT_TEST_EXPECT_GPUS=0 cargo test --quiet --locked
if [ -n "$double" ]; then
  echo "Rust, on the CUDA test double"
  DEVMAT_DOUBLE_GPUS=2 DEVMAT_TEST_EXPECT_GPUS=2 LD_LIBRARY_PATH=$double cargo test --quiet --locked
fi

echo "Rust, in a program of someone else's"
program=$(mktemp -d)
trap 'rm -rf "$program"' EXIT
mkdir "$program/src"
printf '[package]\nname = "program"\nedition = "2024"\n[dependencies]\ndevmat = { path = "%s" }\n' "$PWD" >"$program/Cargo.toml"
echo 'fn main() { assert_eq!(devmat::Device::cpu().to_string(), "cpu"); }' >"$program/src/main.rs"
cargo build --quiet --manifest-path "$program/Cargo.toml"
"$CARGO_TARGET_DIR/debug/program"
cargo build --quiet --manifest-path "$program/Cargo.toml" --features devmat/shared
[[ $(readelf -d "$CARGO_TARGET_DIR/debug/program") == *libdevmat.so.1* ]]
LD_LIBRARY_PATH=$lib "$CARGO_TARGET_DIR/debug/program"
