"""Whole programs: preloaded by `devmat blas`, or linked; on a GPU; and when memory or the GPU fails."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

PRELUDE = """
import ctypes, os, resource
import numpy as np
from calls import *
blas, random = ctypes.CDLL(None), np.random.default_rng(1)
blas.devmat_last_error.restype = ctypes.c_char_p
"""
LARGE = 'check_gemm(blas, random, "{}gemm_", "float32", (520, 516, 512), "NT", 2.0, %s)\n'


def python(devmat_blas, code, *options, **settings):
    result = devmat_blas(*options, "--", sys.executable, "-c", PRELUDE + code, settings=settings)
    assert result.returncode == 0, result.stderr
    return result


def test_an_unchanged_script_on_pypis_numpy_and_scipy_reaches_devmat(devmat_blas):
    if "DEVMAT_NUMPY_WHEELS" not in os.environ:
        pytest.skip("DEVMAT_NUMPY_WHEELS does not name a folder with PyPI's NumPy and SciPy; ./dev test makes one")
    settings = {"PYTHONPATH": f"{os.environ['DEVMAT_NUMPY_WHEELS']}:{Path(__file__).parent}"}
    whole = devmat_blas("--", sys.executable, Path(__file__).with_name("science.py"), settings=settings)
    assert (whole.returncode, whole.stdout, whole.stderr) == (0, "products are right\nsolvers are right\n", "")
    # The solvers' calls could crowd these out of the report.
    products = devmat_blas("--report", "--", sys.executable, "-c", "import science", settings=settings)
    shapes = [("dgemm", "120x90x70"), ("sgemm", "120x90x70"), ("zgemm", "120x90x70"), ("dsyrk", "70x70x120")]
    shapes += [("dgemv", "120x1x70"), ("dgemm", "33x90x70"), ("zgemm", "70x70x120")]
    assert {(*shape, "cpu"): 1 for shape in shapes}.items() <= products.report.items(), products.stderr


def test_a_linked_program_keeps_its_other_routines_and_its_own_xerbla(library, tmp_path):
    reference = next(Path("/usr/lib").glob("*/blas/libblas.so.3"), None)
    if reference is None:
        pytest.skip("Debian's reference BLAS is not installed")
    (tmp_path / "main.c").write_text("""
        #include <stdio.h>
        void cblas_dgemm(int, int, int, int, int, int, double, double*, int, double*, int, double, double*, int);
        double cblas_ddot(int, double*, int, double*, int);
        void cblas_xerbla(int which, const char* name, const char* format, ...) { printf("%s %d, ", name, which); }
        int main(void) {
          double a[] = {1, 2, 3, 4}, c[4];
          cblas_dgemm(101, 111, 111, 2, 2, 2, 1, a, 2, a, 2, 0, c, 2);
          cblas_dgemm(101, 111, 111, 2, 2, 2, 1, a, 1, a, 2, 0, c, 2);
          cblas_dgemm(100, 111, 111, 2, 2, 2, 1, a, 2, a, 2, 0, c, 2);
          printf("%g", cblas_ddot(4, a, 1, c, 1));
        }""")
    subprocess.run(["cc", "main.c", library, reference, f"-Wl,-rpath,{library.parent}"], cwd=tmp_path, check=True)
    result = subprocess.run([tmp_path / "a.out"], env={"DEVMAT_BLAS_REPORT": "1"}, capture_output=True, text=True)
    assert result.stdout == "cblas_dgemm 9, cblas_dgemm 1, 160"
    assert "made 1 calls" in result.stderr


def test_a_bad_argument_with_no_handler_is_named_and_changes_nothing(devmat_blas):
    code = """
import ctypes
c = (ctypes.c_double * 1)(7)
ctypes.CDLL(None).cblas_dgemv(102, 111, 1, 1, ctypes.c_double(1), c, 1, c, 0, ctypes.c_double(0), c, 1)
print(c[0])"""
    result = devmat_blas("--", sys.executable, "-c", code)
    assert (result.stdout, result.stderr) == ("7.0\n", "devmat blas: parameter 9 of cblas_dgemv has an illegal value\n")


def test_products_finish_without_memory(devmat_blas):
    code = """
cases = [prepare_gemm(blas, random, "{}gemm_", dtype, sizes, "CN", 2.0, -1.0)
         for dtype in ("float64", "complex128") for sizes in ((200, 190, 180), (900, 40, 900))]
a, c = draw(random, (150, 100), "float32"), draw(random, (150, 150), "float32")
expected = np.tril(product(a, a.T)) + c
limits = resource.getrlimit(resource.RLIMIT_AS)
resource.setrlimit(resource.RLIMIT_AS, (1 << 20, limits[1]))
for run, _ in cases: run()
call(blas, "{}syrk_", "float32", "L", "N", 150, 100, 1.0, a, leading(a), 1.0, c, leading(c))
resource.setrlimit(resource.RLIMIT_AS, limits)
for _, check in cases: check()
assert (c == expected).all()
assert b"out of memory" in blas.devmat_last_error()
"""
    python(devmat_blas, code)


def test_products_finish_when_devmat_refuses_everything(devmat_blas):
    code = """
for dtype in LETTERS: check_gemm(blas, random, "{}gemm_", dtype, (40, 35, 70), "TN", 2.0, -1.0)
assert b"nonsense" in blas.devmat_last_error()
"""
    python(devmat_blas, code, DEVMAT_CPU_ISA="nonsense")


def test_a_gpu_is_used_only_when_asked_and_only_where_it_pays(devmat_blas, double):
    small = 'check_gemm(blas, random, "{}gemm_", "float32", (90, 90, 90))\n'
    asked = python(devmat_blas, small + LARGE % 0.0 + LARGE % 3.0, "--report", "--device", "gpu:0", **double)
    assert asked.report == {("sgemm", "90x90x90", "cpu"): 1, ("sgemm", "520x516x512", "gpu"): 2}
    assert python(devmat_blas, LARGE % 0.0, "--report", **double).report == {("sgemm", "520x516x512", "cpu"): 1}


@pytest.mark.parametrize("beta", [0.0, 3.0])
def test_the_cpu_takes_over_from_a_gpu_that_fails_midway(devmat_blas, double, beta):
    code = """
blas.devmat_device_set_memory_limit(blas.devmat_gpu(0), ctypes.c_size_t(1 << 20))
ctypes.CDLL("libcuda_double.so").cuda_double_fail(b"cuMemcpyDtoH*", ctypes.c_int64(4), 999)
"""
    result = python(devmat_blas, code + LARGE % beta, "--report", "--device", "gpu:0", **double)
    assert result.report == {("sgemm", "520x516x512", "cpu"): 1}
    assert "using the CPU instead" in result.stderr


def test_the_report_counts_every_call_once(devmat_blas):
    code = """
for n in range(1, 31): check_gemm(blas, random, "{}gemm_", "float32", (n, 2, 2))
if os.fork() == 0:
    check_gemm(blas, random, "{}gemm_", "float64", (2, 2, 2))
else:
    os.wait()
"""
    lines = [line.split() for line in python(devmat_blas, code, "--report").stderr.splitlines()]
    assert [line[line.index("made") + 1] for line in lines if "made" in line] == ["1", "30"]
    assert lines[-1][:2] == ["others", "10"]
    assert "made 0 calls" in devmat_blas("--report", "--", sys.executable, "-c", "").stderr


def test_the_command_gets_its_words_and_gives_its_status(devmat_blas, library):
    script = 'printf "%s|" "$@" "$LD_PRELOAD"; exit 7'
    result = devmat_blas(
        "--", "sh", "-c", script, "sh", "[a,b]", "", "--report", "--", settings={"LD_PRELOAD": "libm.so.6"}
    )
    assert (result.returncode, result.stdout) == (7, f"[a,b]||--report|--|{library}:libm.so.6|")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([], 2, "-- COMMAND"),
        (["true"], 2, "-- COMMAND"),
        (["--reprot", "--", "true"], 2, "-- COMMAND"),
        (["--", "no-such-program"], 127, "cannot run no-such-program"),
        (["--device", "gpu:3", "--", "true"], 1, "gpu:3"),
    ],
)
def test_a_wrong_command_line_is_explained(devmat_blas, arguments, status, message):
    result = devmat_blas(*arguments)
    assert result.returncode == status
    assert message in result.stderr
