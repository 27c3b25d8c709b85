#!/usr/bin/env bash
# wheel-check.sh PYTHON: installs the package as a user would, from the checkout and from its last commit, into fresh
# environments, and uses it from outside the checkout.
set -euo pipefail
python=$1
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset PYTHONPATH LD_LIBRARY_PATH
cd "$work"

# The compilers, flags and relative paths of the dev preset, so that ccache can serve its objects. With
# DEVMAT_CUDA_ARCHITECTURES set and empty, the wheel has the kernels, and the size, of a user's.
export CC=${CC:-cc} CXX=${CXX:-c++}
options=(-C build-dir=build/wheel -C cmake.define.DEVMAT_WERROR=ON
         -C "cmake.define.DEVMAT_CUDA_ARCHITECTURES=${DEVMAT_CUDA_ARCHITECTURES-ptx}")

# check ENVIRONMENT
check() {
  [ "$("$1/bin/python" -m pip list --format freeze --exclude pip --exclude setuptools | cut -d= -f1)" = devmat ]
  "$1/bin/devmat" devices
  "$1/bin/python" - <<'PYTHON'
import pathlib, sys
import devmat as dm

package = pathlib.Path(dm.__file__).parent
assert package.is_relative_to(sys.prefix), package
assert (package / "py.typed").exists() and (package / "_core.pyi").exists()
if sys.platform == "linux":
    assert str((package / "lib").resolve()) + "/libdevmat" in pathlib.Path("/proc/self/maps").read_text()
x = dm.tensor([[1.0, 2.0], [3.0, 4.0]], device=dm.try_gpu())
assert (x @ x).tolist() == [[7, 10], [15, 22]]
PYTHON
}

echo "pip install ."
"$python" -m venv from-folder
CCACHE_BASEDIR=$root from-folder/bin/python -m pip wheel -q "${options[@]}" -w wheels "$root"
rm -rf "$root/build/wheel"
bytes=$(cat wheels/*.whl | wc -c)
echo "$(basename wheels/*.whl): $bytes bytes"
[ "$bytes" -lt 10000000 ]
from-folder/bin/python -m pip install -q --no-index wheels/*.whl
check from-folder

echo "pip install git+file://..."
"$python" -m venv from-git
TMPDIR=$work CCACHE_BASEDIR=$work from-git/bin/python -m pip install -q "${options[@]}" \
  "git+file://$root@$(git -C "$root" rev-parse HEAD)"
check from-git
