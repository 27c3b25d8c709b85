#pragma once

#include <algorithm>

#include "product.hpp"
#include "report.hpp"

// BLAS's routines in CBLAS's terms. They check their arguments in the reference's order, and return early where it
// does.
namespace devmat::blas {

inline constexpr int kRowMajor = 101;
inline constexpr int kColumnMajor = 102;
inline constexpr int kNoTranspose = 111;
inline constexpr int kTranspose = 112;
inline constexpr int kConjugateTranspose = 113;
inline constexpr int kConjugate = 114;  // OpenBLAS's addition
inline constexpr int kUpper = 121;
inline constexpr int kLower = 122;

// From Fortran's letters, in either case. 0 for any other.
inline int transpose_code(const char* letter) {
  switch (*letter | 0x20) {
    case 'n': return kNoTranspose;
    case 't': return kTranspose;
    case 'c': return kConjugateTranspose;
    case 'r': return kConjugate;
    default: return 0;
  }
}

inline int triangle_code(const char* letter) {
  return (*letter | 0x20) == 'u' ? kUpper : (*letter | 0x20) == 'l' ? kLower : 0;
}

inline bool is_layout(int code) { return code == kRowMajor || code == kColumnMajor; }
inline bool is_transpose(int code) { return code >= kNoTranspose && code <= kConjugate; }
inline bool transposes(int code) { return code == kTranspose || code == kConjugateTranspose; }

// An operand as the product sees it, after any transposition.
template <class T>
struct Operand {
  Operand(int layout, int transpose, T* first, int64_t leading_dimension)
      : data(first), leading(leading_dimension), by_rows((layout == kRowMajor) != transposes(transpose)) {}

  bool holds(int64_t rows, int64_t columns) const { return leading >= std::max<int64_t>(by_rows ? columns : rows, 1); }
  int64_t row_stride() const { return by_rows ? leading : 1; }
  int64_t column_stride() const { return by_rows ? 1 : leading; }

  T* data;
  int64_t leading;
  bool by_rows;
};

struct Batch {
  int64_t count;
  int64_t steps[3];  // of A, B and C
};

// The batched form has a step after each leading dimension, and the count last.
template <class T>
[[gnu::always_inline]] inline void gemm(Routine routine, int layout, int transpose_a, int transpose_b, int64_t m,
                                        int64_t n, int64_t k, T alpha, const T* a_data, int64_t lda, const T* b_data,
                                        int64_t ldb, T beta, T* c_data, int64_t ldc, const Batch* batch = nullptr) {
  const Operand a(layout, transpose_a, a_data, lda);
  const Operand b(layout, transpose_b, b_data, ldb);
  const Operand c(layout, kNoTranspose, c_data, ldc);
  const int batched = batch != nullptr ? 1 : 0;
  const int bad = !is_layout(layout)                     ? 0
                  : !is_transpose(transpose_a)           ? 1
                  : !is_transpose(transpose_b)           ? 2
                  : m < 0                                ? 3
                  : n < 0                                ? 4
                  : k < 0                                ? 5
                  : !a.holds(m, k)                       ? 8
                  : !b.holds(k, n)                       ? 10 + batched
                  : !c.holds(m, n)                       ? 13 + 2 * batched
                  : batch != nullptr && batch->count < 0 ? 17
                                                         : -1;
  if (bad >= 0) return report_bad_argument(routine, bad);
  if (m == 0 || n == 0 || ((k == 0 || alpha == T(0)) && beta == T(1))) return;

  Product<T> p = {
      m,      n,
      k,      {a.row_stride(), a.column_stride(), b.row_stride(), b.column_stride(), c.row_stride(), c.column_stride()},
      alpha,  a_data,
      b_data, beta,
      c_data};
  const auto multiply_one = [&]() __attribute__((always_inline)) {
    if constexpr (std::is_floating_point_v<T>) {
      return multiply(p);
    } else {
      multiply(p, {transpose_a >= kConjugateTranspose, transpose_b >= kConjugateTranspose});
      return false;
    }
  };
  if (batch == nullptr) return reported(routine, {m, n, k, 1}, multiply_one);
  reported(routine, {m, n, k, batch->count}, [&] {
    if constexpr (std::is_floating_point_v<T>) {
      if (try_as_batch(p, batch->count, batch->steps)) return false;
    }
    bool on_gpu = false;
    for (int64_t item = 0; item < batch->count; ++item) {
      p.a = a_data + item * batch->steps[0];
      p.b = b_data + item * batch->steps[1];
      p.c = c_data + item * batch->steps[2];
      on_gpu |= multiply_one();
    }
    return on_gpu;
  });
}

template <class T>
[[gnu::always_inline]] inline void gemv(Routine routine, int layout, int transpose, int64_t m, int64_t n, T alpha,
                                        const T* a_data, int64_t lda, const T* x, int64_t x_step, T beta, T* y,
                                        int64_t y_step) {
  const Operand a(layout, transpose, a_data, lda);
  const int64_t rows = transposes(transpose) ? n : m;
  const int64_t depth = transposes(transpose) ? m : n;
  const int bad = !is_layout(layout)         ? 0
                  : !is_transpose(transpose) ? 1
                  : m < 0                    ? 2
                  : n < 0                    ? 3
                  : !a.holds(rows, depth)    ? 6
                  : x_step == 0              ? 8
                  : y_step == 0              ? 11
                                             : -1;
  if (bad >= 0) return report_bad_argument(routine, bad);
  if (m == 0 || n == 0 || (alpha == 0 && beta == 1)) return;
  // A vector with a negative step starts at its far end.
  if (x_step < 0) x -= (depth - 1) * x_step;
  if (y_step < 0) y -= (rows - 1) * y_step;
  reported(routine, {rows, 1, depth, 1}, [&] {
    return multiply<T>(
        {rows, 1, depth, {a.row_stride(), a.column_stride(), x_step, 1, y_step, 1}, alpha, a_data, x, beta, y});
  });
}

template <class T>
[[gnu::always_inline]] inline void syrk(Routine routine, int layout, int triangle, int transpose, int64_t n, int64_t k,
                                        T alpha, const T* a_data, int64_t lda, T beta, T* c_data, int64_t ldc) {
  const Operand a(layout, transpose, a_data, lda);
  const Operand c(layout, kNoTranspose, c_data, ldc);
  const int bad = !is_layout(layout)                         ? 0
                  : triangle != kUpper && triangle != kLower ? 1
                  : !is_transpose(transpose)                 ? 2
                  : n < 0                                    ? 3
                  : k < 0                                    ? 4
                  : !a.holds(n, k)                           ? 7
                  : !c.holds(n, n)                           ? 10
                                                             : -1;
  if (bad >= 0) return report_bad_argument(routine, bad);
  if (n == 0 || ((k == 0 || alpha == 0) && beta == 1)) return;
  reported(routine, {n, n, k, 1}, [&] {
    multiply_triangle<T>(
        {n,
         n,
         k,
         {a.row_stride(), a.column_stride(), a.column_stride(), a.row_stride(), c.row_stride(), c.column_stride()},
         alpha,
         a_data,
         a_data,
         beta,
         c_data},
        triangle == kUpper ? DEVMAT_TRIANGLE_UPPER : DEVMAT_TRIANGLE_LOWER);
    return false;
  });
}

}  // namespace devmat::blas
