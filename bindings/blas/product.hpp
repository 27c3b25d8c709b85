#pragma once

#include <complex>
#include <cstdint>
#include <type_traits>

#include "devmat/plan.h"

namespace devmat::blas {

template <class T>
inline constexpr devmat_dtype kDType = std::is_same_v<T, float> ? DEVMAT_FLOAT32 : DEVMAT_FLOAT64;

// C = alpha * A * B + beta * C, with positive m and n.
template <class T>
struct Product {
  int64_t m;
  int64_t n;
  int64_t k;
  int64_t strides[6];  // as in devmat/plan.h
  T alpha;
  const T* a;
  const T* b;
  T beta;
  T* c;

  // The same result, as Cᵀ = Bᵀ·Aᵀ.
  Product transposed() const {
    return {n, m, k, {strides[3], strides[2], strides[1], strides[0], strides[5], strides[4]}, alpha, b, a, beta, c};
  }
};

// Which of a complex product's operands are conjugated.
struct Conjugates {
  bool a;
  bool b;
};

// Without the library call that std::complex makes to recover infinities, which BLAS does not.
template <class T>
std::complex<T> times(std::complex<T> x, std::complex<T> y) {
  return {x.real() * y.real() - x.imag() * y.imag(), x.real() * y.imag() + x.imag() * y.real()};
}

// BLAS has no status to return, so none of these can fail. Those with a result say whether a GPU did the work.

// From this many multiply-adds on, a product may go to a GPU. It stays out of reach unless one was asked for.
extern double least_gpu_work;

// False if the transfers would cost more than they save, or if the GPU failed. C can then still be computed.
template <class T>
bool try_on_gpu(const Product<T>& p);

// For when devmat has failed, which is most often for want of working memory.
template <class T>
void multiply_without_memory(const Product<T>& p, devmat_triangle triangle = 0);
template <class T>
void multiply_without_memory(const Product<std::complex<T>>& p, Conjugates conjugates);

template <class T>
inline bool multiply(const Product<T>& p) {
  if (static_cast<double>(p.m * p.n) * static_cast<double>(p.k) >= least_gpu_work && try_on_gpu(p)) return true;
  if (devmat_host_gemm(p.m, p.n, p.k, p.strides, kDType<T>, p.alpha, p.a, p.b, p.beta, p.c) != DEVMAT_OK) [[unlikely]] {
    multiply_without_memory(p);
  }
  return false;
}

template <class T>
void multiply(const Product<std::complex<T>>& p, Conjugates conjugates);

template <class T>
inline void multiply_triangle(const Product<T>& p, devmat_triangle triangle) {
  if (devmat_host_gemm_triangle(triangle, p.n, p.k, p.strides, kDType<T>, p.alpha, p.a, p.b, p.beta, p.c) !=
      DEVMAT_OK) {
    multiply_without_memory(p, triangle);
  }
}

// `count` products whose A, B and C are `steps` elements apart. False, with C unchanged, if they must be done one by
// one.
template <class T>
bool try_as_batch(const Product<T>& p, int64_t count, const int64_t (&steps)[3]);

}  // namespace devmat::blas
