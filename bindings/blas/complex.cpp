#include "buffer.hpp"
#include "product.hpp"

namespace devmat::blas {
namespace {

// devmat packs each element of B as four reals. With so few rows, and a B this large, that would take most of the time.
constexpr int64_t kFewRows = 12;
constexpr int64_t kLargeB = 4096;

// Reads B where it lies. Each row of A becomes two real rows, and each row of the row-major C comes of their two
// products. A conjugated B is done as the conjugate of conj(A)·B. False if there is no memory.
template <class T, class Z = std::complex<T>>
bool try_with_few_rows(const Product<std::complex<T>>& p, Conjugates conjugates) {
  const bool b_by_rows = p.strides[3] == 1;
  const T a_sign = conjugates.a ? -1 : 1;
  const T b_sign = conjugates.b ? -1 : 1;
  const int64_t a_row = b_by_rows ? p.k : 2 * p.k;
  const int64_t sums_row = b_by_rows ? 2 * p.n : p.n;
  const Buffer<T> memory = try_allocate<T>(2 * p.m * (a_row + sums_row));
  if (!memory) return false;
  T* const sums = memory.get();
  T* const a = sums + 2 * p.m * sums_row;
  for (int64_t i = 0; i < p.m; ++i) {
    T* const one = a + 2 * i * a_row;
    T* const next = one + a_row;
    for (int64_t l = 0; l < p.k; ++l) {
      const T x = p.a[i * p.strides[0] + l * p.strides[1]].real();
      const T y = a_sign * b_sign * p.a[i * p.strides[0] + l * p.strides[1]].imag();
      if (b_by_rows) {
        one[l] = x;
        next[l] = y;
      } else {
        one[2 * l] = next[2 * l + 1] = x;
        one[2 * l + 1] = -y;
        next[2 * l] = y;
      }
    }
  }
  const int64_t b_row = b_by_rows ? 2 * p.strides[2] : 1;
  const int64_t b_column = b_by_rows ? 1 : 2 * p.strides[3];
  multiply<T>({2 * p.m,
               sums_row,
               a_row,
               {a_row, 1, b_row, b_column, sums_row, 1},
               1,
               a,
               reinterpret_cast<const T*>(p.b),
               0,
               sums});
  const bool scales = p.alpha != Z(1);
  for (int64_t i = 0; i < p.m; ++i) {
    const T* const one = sums + 2 * i * sums_row;
    const T* const next = one + sums_row;
    Z* const row = p.c + i * p.strides[4];
    for (int64_t j = 0; j < p.n; ++j) {
      Z sum = b_by_rows ? Z(one[2 * j] - next[2 * j + 1], b_sign * (one[2 * j + 1] + next[2 * j]))
                        : Z(one[j], b_sign * next[j]);
      if (scales) sum = times(p.alpha, sum);
      row[j] = p.beta == Z(0) ? sum : sum + (p.beta == Z(1) ? row[j] : times(p.beta, row[j]));
    }
  }
  return true;
}

}  // namespace

template <class T>
void multiply(const Product<std::complex<T>>& p, Conjugates conjugates) {
  if (p.strides[5] != 1) return multiply(p.transposed(), {conjugates.b, conjugates.a});
  const bool has_few_rows = p.m <= kFewRows && 4 * p.m <= p.k && p.n * p.k >= kLargeB && p.alpha != T(0);
  if (has_few_rows && try_with_few_rows(p, conjugates)) return;
  const uint32_t flags = (conjugates.a ? DEVMAT_CONJUGATE_A : 0) | (conjugates.b ? DEVMAT_CONJUGATE_B : 0);
  const double factors[] = {p.alpha.real(), p.alpha.imag(), p.beta.real(), p.beta.imag()};
  if (devmat_host_gemm_complex(p.m, p.n, p.k, p.strides, kDType<T>, flags, factors, p.a, p.b, p.c) != DEVMAT_OK) {
    multiply_without_memory(p, conjugates);
  }
}

template void multiply(const Product<std::complex<float>>&, Conjugates);
template void multiply(const Product<std::complex<double>>&, Conjugates);

}  // namespace devmat::blas
