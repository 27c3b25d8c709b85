"""What Netlib's programs do not reach: the other names, large and skinny sizes, and batches."""

import ctypes
import itertools
import subprocess

import numpy as np
import pytest
from calls import LETTERS, applied, call, check_gemm, draw, leading, product

FORMS = ("#_", "#_64_", "#_64", "scipy_#_", "scipy_#_64_")
FORMS += ("cblas_#", "cblas_#64_", "cblas_#_64", "scipy_cblas_#", "scipy_cblas_#64_")


@pytest.fixture
def blas(library):
    return ctypes.CDLL(str(library))


@pytest.fixture
def random():
    return np.random.default_rng(5)


def test_it_exports_its_routines_and_nothing_else(library):
    routines = [t + r for t in "sdcz" for r in ("gemm", "gemm_batch_strided")] + ["sgemv", "dgemv", "ssyrk", "dsyrk"]
    listing = subprocess.check_output(["nm", "-D", "--defined-only", "--format=just-symbols", library], text=True)
    assert set(listing.split()) == {form.replace("#", routine) for form in FORMS for routine in routines}


@pytest.mark.parametrize("dtype", LETTERS)
def test_gemm_is_right_under_every_name(blas, random, dtype):
    for form in FORMS:
        check_gemm(blas, random, form.replace("#", "{}gemm"), dtype, (5, 7, 3), "TN", 2.0, -1.0)


@pytest.mark.parametrize("dtype", LETTERS)
@pytest.mark.parametrize(
    "sizes", [(90, 70, 300), (3, 150, 270), (1, 5000, 4), (2100, 6, 9), (9, 600, 17), (70, 1, 1), (14, 5, 3001)]
)
def test_gemm_is_right_past_each_block_size(blas, random, dtype, sizes):
    factors = [
        (1.0, 0.0),
        (-2.0, 1.0),
        *([(1 + 2j, 0.0), (1j, 2 - 1j), (0.0, 1j)] if "complex" in dtype else [(3.0, 2.0)]),
    ]
    for options, (alpha, beta) in zip(itertools.product("NTCR", repeat=2), itertools.cycle(factors)):
        check_gemm(blas, random, "cblas_{}gemm", dtype, sizes, options, alpha, beta, "C")


@pytest.mark.parametrize("dtype", LETTERS)
@pytest.mark.parametrize("name", ["{}gemm_batch_strided_", "cblas_{}gemm_batch_strided_64"])
@pytest.mark.parametrize("count", [0, 3, 50])
def test_a_strided_batch_may_share_an_operand(blas, random, dtype, name, count):
    a, b = draw(random, (4, 6, count), dtype), draw(random, (5, 6), dtype)
    c = draw(random, (4, 5, count), dtype)
    expected = c.base.copy()
    expected[:4, :5, :count] = 2 * np.einsum("ikb,jk->ijb", a, b) - c
    call(blas, name, dtype, "N", "T", 4, 5, 6, 2.0, a, 6, 6 * 8, b, 7, 0, -1.0, c, 6, 6 * 7, count)
    np.testing.assert_array_equal(c.base, expected)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(("n", "k"), [(20, 3000), (130, 40), (420, 30)])
def test_syrk_writes_one_triangle(blas, random, dtype, n, k):
    for triangle, option, order in itertools.product("UL", "NT", "CF"):
        a, c = draw(random, (n, k) if option == "N" else (k, n), dtype, order), draw(random, (n, n), dtype, order)
        inside = np.tri(n, dtype=bool) if triangle == "L" else np.tri(n, dtype=bool).T
        expected = np.where(inside, 2 * product(applied(option, a), applied(option, a).T) - c, c)
        arguments = (triangle, option, n, k, 2.0, a, leading(a), -1.0, c, leading(c))
        call(blas, "scipy_cblas_{}syrk64_", dtype, *arguments, order=order)
        np.testing.assert_array_equal(c, expected)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(("m", "n"), [(700, 300), (3, 9000), (9000, 3)])
def test_gemv_takes_any_step(blas, random, dtype, m, n):
    a = draw(random, (m, n), dtype)
    for option, x_step, y_step in itertools.product("NT", (1, -2), (1, -3)):
        rows, depth = applied(option, a).shape
        x = draw(random, ((depth - 1) * abs(x_step) + 1,), dtype)
        y = draw(random, ((rows - 1) * abs(y_step) + 1,), dtype)
        expected = y.copy()
        expected[::y_step] += 2 * np.einsum("ik,k", applied(option, a), x[::x_step])
        call(blas, "{}gemv_64_", dtype, option, m, n, 2.0, a, leading(a), x, x_step, 1.0, y, y_step)
        np.testing.assert_array_equal(y, expected)
