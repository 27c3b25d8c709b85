"""BLAS's calling conventions, through ctypes, and a reference that uses no BLAS."""

import ctypes

import numpy as np

LETTERS = {"float32": "s", "float64": "d", "complex64": "c", "complex128": "z"}
CODES = {"N": 111, "T": 112, "C": 113, "R": 114, "U": 121, "L": 122}


def call(library, name, dtype, *arguments, order="F"):
    """`name` has {} for the type's letter. Strings are options, ints sizes, arrays arrays, and the rest factors."""
    cblas = "cblas" in name
    integer = ctypes.c_int64 if "64" in name else ctypes.c_int32
    kept = []

    def convert(value):
        if isinstance(value, np.ndarray):
            return ctypes.c_void_p(value.ctypes.data)
        if isinstance(value, str):
            return CODES.get(value, 0) if cblas else value.encode()
        if isinstance(value, int):
            return integer(value) if cblas else ctypes.byref(integer(value))
        if cblas and "float" in dtype:
            return ctypes.c_float(value) if dtype == "float32" else ctypes.c_double(value)
        kept.append(np.array(value, dtype))
        return convert(kept[-1])

    layout = [101 if order == "C" else 102] if cblas else []
    getattr(library, name.format(LETTERS[dtype]))(*layout, *map(convert, arguments))


def draw(random, shape, dtype, order="F"):
    """Small integers, whose sums are exact, as a view into a larger array."""
    padded = tuple(side + 2 for side in shape)
    values = random.integers(-3, 4, padded) + (1j * random.integers(-3, 4, padded) if "complex" in dtype else 0)
    return values.astype(dtype, order=order)[tuple(slice(side) for side in shape)]


def leading(matrix):
    return max(matrix.strides) // matrix.itemsize


def applied(option, matrix):
    return {"N": matrix, "T": matrix.T, "C": matrix.conj().T, "R": matrix.conj()}[option]


def product(a, b):
    return np.einsum("...ik,...kj->...ij", a, b)


def prepare_gemm(library, random, name, dtype, sizes, options="NN", alpha=1.0, beta=0.0, order="F"):
    """The call, and a function that checks all of C's array afterwards."""
    m, n, k = sizes
    a = draw(random, (m, k) if options[0] in "NR" else (k, m), dtype, order)
    b = draw(random, (k, n) if options[1] in "NR" else (n, k), dtype, order)
    c = draw(random, (m, n), dtype, order)
    expected = c.base.copy()
    expected[:m, :n] = alpha * product(applied(options[0], a), applied(options[1], b)) + beta * c
    if beta == 0:
        c[...] = np.nan
    arguments = (*options, m, n, k, alpha, a, leading(a), b, leading(b), beta, c, leading(c))
    return (
        lambda: call(library, name, dtype, *arguments, order=order),
        lambda: np.testing.assert_array_equal(c.base, expected, f"{name} {dtype} {sizes} {options} {alpha} {beta}"),
    )


def check_gemm(*arguments, **options):
    run, check = prepare_gemm(*arguments, **options)
    run()
    check()
