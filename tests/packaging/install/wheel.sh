#!/usr/bin/env bash
# Installs the Python package into a fresh environment, and uses it from outside the checkout. PACKAGE is whatever pip
# takes: the absolute path of a wheel, an sdist or a checkout, or a git+ URL.
#   wheel.sh PYTHON PACKAGE DOUBLE_FOLDER [PIP_OPTION...]    (a folder that does not exist: on the CPU only)
set -euo pipefail
double=$(realpath -m "$3")
# shellcheck source=scripts/expect.sh
source "$(dirname "$0")/../../../scripts/expect.sh"
enter_scratch_folder
unset PYTHONPATH LD_LIBRARY_PATH

"$1" -m venv --without-pip fresh
"$1" -m pip --python fresh/bin/python install -q "$2" "${@:4}"
installed=$("$1" -m pip --python fresh/bin/python list --format freeze | cut -d= -f1)
[ "$installed" = devmat ] || fail "the package brought others with it: $installed"

cat >use.py <<'PYTHON'
import pathlib, sys
import devmat as dm

package = pathlib.Path(dm.__file__).parent
assert package.is_relative_to(sys.prefix), package
assert (package / "py.typed").exists() and (package / "_core.pyi").exists()
assert f"{(package / 'lib').resolve()}/libdevmat" in pathlib.Path("/proc/self/maps").read_text()
x = dm.tensor([[1.0, 2.0], [3.0, 4.0]], device=dm.try_gpu())
print(x.device, (x @ x).tolist())

# The main job.
pixels = pathlib.Path("images").read_bytes()[16:]
rows = [list(pixels[i * 784 : (i + 1) * 784]) for i in range(40)]
images = dm.tensor(rows, dtype=dm.float64, device=dm.try_gpu())
assert (images @ images.T).tolist() == [[sum(a * b for a, b in zip(x, y)) for y in rows] for x in rows]
PYTHON
unpack_images
expect_notices fresh/lib/python*/site-packages/devmat-*.dist-info
product='[[7.0, 10.0], [15.0, 22.0]]'
expect "$(fresh/bin/devmat devices)" cpu
cat >blas.py <<'PYTHON'
from ctypes import CDLL, c_double
a, c = (c_double * 1)(3), (c_double * 1)()
CDLL(None).cblas_dgemm(102, 111, 111, 1, 1, 1, c_double(1), a, 1, a, 1, c_double(0), c, 1)
print("the square is", c[0])
PYTHON
expect "$(fresh/bin/devmat blas -- fresh/bin/python blas.py)" "the square is 9.0"
expect "$(CUDA_VISIBLE_DEVICES='' fresh/bin/python use.py)" "cpu $product"
[ ! -d "$double" ] || expect "$(LD_LIBRARY_PATH=$double fresh/bin/python use.py)" "gpu:0 $product"
echo "The Python package works."
