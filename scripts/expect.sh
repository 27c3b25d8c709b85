# shellcheck shell=bash
# Assertions for the scripts that check a build. Sourced.

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# expect OUTPUT FRAGMENT
expect() { grep -qF -- "$2" <<<"$1" || fail "no '$2' in: $1"; }

# Enters a new folder, $work, which is removed when the script ends.
enter_scratch_folder() {
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  cd "$work" || exit
}

# Unpacks the main job's input into ./images.
unpack_images() { gunzip <"/usr/share/datasets/fashion-mnist/t10k-images-idx3-ubyte.gz" >images; }

# expect_notices FOLDER
expect_notices() {
  expect "$(find "$1" -name LICENSE -exec cat {} +)" 'Apache License'
  expect "$(find "$1" -name THIRD_PARTY_NOTICES -exec cat {} +)" 'D. E. Shaw Research'
}
