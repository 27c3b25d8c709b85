#!/usr/bin/env bash
# Has CPack write a build's .tar.gz and .deb to OUTPUT_FOLDER, then unpacks and uses each.
#   archives.sh BUILD_FOLDER OUTPUT_FOLDER DOUBLE_FOLDER
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
build=$(realpath "$1")
output=$(realpath -m "$2")
double=$(realpath -m "$3")
# shellcheck source=scripts/expect.sh
source "$here/../../../scripts/expect.sh"
enter_scratch_folder

cpack --config "$build/CPackConfig.cmake" >cpack.log || fail "$(cat cpack.log)"
tar -xf ./*.tar.gz --one-top-level=archive --strip-components=1
dpkg-deb --extract ./*.deb deb
expect "$(dpkg-deb --field ./*.deb Depends)" libc6
expect "$(dpkg-deb --info ./*.deb shlibs)" 'libdevmat 1 devmat'
"$here/use.sh" archive "$double"
"$here/use.sh" deb/usr "$double"
mkdir -p "$output"
cp ./*.tar.gz ./*.deb "$output"
