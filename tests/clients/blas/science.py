"""An ordinary NumPy and SciPy script, which knows nothing of devmat. einsum uses no BLAS."""

import numpy as np
import scipy.linalg

random = np.random.default_rng(3)
a, b = random.standard_normal((120, 70)), random.standard_normal((70, 90))
z = a + 1j * a[::-1]
square = random.standard_normal((200, 200))


def same(actual, expected, tolerance=1e-9):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance)


same(a @ b, np.einsum("ik,kj", a, b))
same(a.astype("f") @ b.astype("f"), np.einsum("ik,kj", a, b), 1e-4)
same(z @ (b * 1j), np.einsum("ik,kj", z, b * 1j))
same(a.T @ a, np.einsum("ki,kj", a, a))
same(a @ b[:, 0], np.einsum("ik,k", a, b[:, 0]))
same(scipy.linalg.blas.dgemm(2.0, a[:33], b), 2 * np.einsum("ik,kj", a[:33], b))
same(scipy.linalg.blas.zgemm(1.0, z, z, trans_a=2), np.einsum("ki,kj", z.conj(), z))
print("products are right", flush=True)

if __name__ == "__main__":
    same(np.einsum("ik,kj", square, np.linalg.solve(square, square.T)), square.T)
    u, values, vt = scipy.linalg.svd(square)
    same(np.einsum("ik,kj", u * values, vt), square)
    values, vectors = np.linalg.eigh(square + square.T)
    same(np.einsum("ik,jk", vectors * values, vectors), square + square.T)
    print("solvers are right")
