#include <algorithm>

#include "product.hpp"

namespace devmat::blas {
namespace {

// devmat multiplies blocks of this side on the stack.
constexpr int64_t kBlockSide = 32;

template <class T>
void multiply_with_loops(const Product<T>& p, devmat_triangle triangle) {
  for (int64_t i = 0; i < p.m; ++i) {
    const int64_t end = triangle == DEVMAT_TRIANGLE_LOWER ? i + 1 : p.n;
    for (int64_t j = triangle == DEVMAT_TRIANGLE_UPPER ? i : 0; j < end; ++j) {
      T sum = 0;
      for (int64_t l = 0; l < p.k; ++l) {
        sum += p.a[i * p.strides[0] + l * p.strides[1]] * p.b[l * p.strides[2] + j * p.strides[3]];
      }
      T& c = p.c[i * p.strides[4] + j * p.strides[5]];
      c = (p.k > 0 ? p.alpha * sum : 0) + (p.beta != 0 ? p.beta * c : 0);
    }
  }
}

}  // namespace

template <class T>
void multiply_without_memory(const Product<T>& p, devmat_triangle triangle) {
  const int64_t k = p.alpha == 0 ? 0 : p.k;
  for (int64_t i = 0; i < p.m; i += kBlockSide) {
    const int64_t end = triangle == DEVMAT_TRIANGLE_LOWER ? i + 1 : p.n;
    for (int64_t j = triangle == DEVMAT_TRIANGLE_UPPER ? i : 0; j < end; j += kBlockSide) {
      for (int64_t l = 0; l == 0 || l < k; l += kBlockSide) {
        Product<T> x = p;
        x.m = std::min(kBlockSide, p.m - i);
        x.n = std::min(kBlockSide, p.n - j);
        x.k = std::min(kBlockSide, k - l);
        x.beta = l == 0 ? p.beta : 1;
        x.c += i * p.strides[4] + j * p.strides[5];
        if (k > 0) {
          x.a += i * p.strides[0] + l * p.strides[1];
          x.b += l * p.strides[2] + j * p.strides[3];
        }
        const devmat_triangle part = i == j ? triangle : 0;
        if (part != 0 ||
            devmat_host_gemm(x.m, x.n, x.k, x.strides, kDType<T>, x.alpha, x.a, x.b, x.beta, x.c) != DEVMAT_OK) {
          multiply_with_loops(x, part);
        }
      }
    }
  }
}

template <class T>
void multiply_without_memory(const Product<std::complex<T>>& p, Conjugates conjugates) {
  using Z = std::complex<T>;
  const int64_t k = p.alpha == Z(0) ? 0 : p.k;
  for (int64_t i = 0; i < p.m; ++i) {
    for (int64_t j = 0; j < p.n; ++j) {
      Z sum = 0;
      for (int64_t l = 0; l < k; ++l) {
        const Z x = p.a[i * p.strides[0] + l * p.strides[1]];
        const Z y = p.b[l * p.strides[2] + j * p.strides[3]];
        sum += times(conjugates.a ? std::conj(x) : x, conjugates.b ? std::conj(y) : y);
      }
      Z& c = p.c[i * p.strides[4] + j * p.strides[5]];
      c = (k > 0 ? times(p.alpha, sum) : 0) + (p.beta != Z(0) ? times(p.beta, c) : 0);
    }
  }
}

template void multiply_without_memory(const Product<std::complex<float>>&, Conjugates);
template void multiply_without_memory(const Product<std::complex<double>>&, Conjugates);
template void multiply_without_memory(const Product<float>&, devmat_triangle);
template void multiply_without_memory(const Product<double>&, devmat_triangle);

}  // namespace devmat::blas
