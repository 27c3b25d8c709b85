#!/usr/bin/env bash
# move.sh BUILD_FOLDER: installs a build, moves the install, and uses it.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
build=$(realpath "$1")
# shellcheck source=scripts/expect.sh
source "$here/../../../scripts/expect.sh"
enter_scratch_folder

cmake --install "$build" --prefix "$work/first" --strip >/dev/null
mv first moved
"$here/use.sh" moved "$build/cuda_double"
