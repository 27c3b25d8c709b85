// Each routine in Fortran's and CBLAS's conventions, with 32-bit and 64-bit integers, under every name that it has.
#include "routines.hpp"

namespace devmat::blas {
namespace {

using Complex = std::complex<float>;
using DoubleComplex = std::complex<double>;

// CBLAS passes a complex factor by pointer.
template <class T>
using Factor = std::conditional_t<std::is_floating_point_v<T>, T, const T*>;

template <class T>
T value_of(Factor<T> factor) {
  if constexpr (std::is_floating_point_v<T>) {
    return factor;
  } else {
    return *factor;
  }
}

}  // namespace

#define DEVMAT_EXPORT extern "C" [[gnu::visibility("default")]]
#define DEVMAT_ALIAS(name, of) DEVMAT_EXPORT [[gnu::alias(#of)]] decltype(of) name;

// The suffix 64_ is OpenBLAS's and _64 the reference's or MKL's. PyPI's NumPy and SciPy put scipy_ before OpenBLAS's
// names.
#define DEVMAT_NAMES(define, name, type, T)                                                               \
  define(name##_, cblas_##name, type, T, int32_t) define(name##_64_, cblas_##name##64_, type, T, int64_t) \
      DEVMAT_ALIAS(name##_64, name##_64_) DEVMAT_ALIAS(cblas_##name##_64, cblas_##name##64_)              \
          DEVMAT_ALIAS(scipy_##name##_, name##_) DEVMAT_ALIAS(scipy_##name##_64_, name##_64_)             \
              DEVMAT_ALIAS(scipy_cblas_##name, cblas_##name) DEVMAT_ALIAS(scipy_cblas_##name##64_, cblas_##name##64_)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define DEVMAT_GEMM(fortran, cblas, type, T, Int)                                                                     \
  DEVMAT_EXPORT void fortran(const char* trans_a, const char* trans_b, const Int* m, const Int* n, const Int* k,      \
                             const T* alpha, const T* a, const Int* lda, const T* b, const Int* ldb, const T* beta,   \
                             T* c, const Int* ldc) {                                                                  \
    gemm({type, "gemm", false, sizeof(Int) == 8}, kColumnMajor, transpose_code(trans_a), transpose_code(trans_b), *m, \
         *n, *k, *alpha, a, *lda, b, *ldb, *beta, c, *ldc);                                                           \
  }                                                                                                                   \
  DEVMAT_EXPORT void cblas(int layout, int trans_a, int trans_b, Int m, Int n, Int k, Factor<T> alpha, const T* a,    \
                           Int lda, const T* b, Int ldb, Factor<T> beta, T* c, Int ldc) {                             \
    gemm({type, "gemm", true, sizeof(Int) == 8}, layout, trans_a, trans_b, m, n, k, value_of<T>(alpha), a, lda, b,    \
         ldb, value_of<T>(beta), c, ldc);                                                                             \
  }

#define DEVMAT_BATCH(fortran, cblas, type, T, Int)                                                                    \
  DEVMAT_EXPORT void fortran(const char* trans_a, const char* trans_b, const Int* m, const Int* n, const Int* k,      \
                             const T* alpha, const T* a, const Int* lda, const Int* a_step, const T* b,               \
                             const Int* ldb, const Int* b_step, const T* beta, T* c, const Int* ldc,                  \
                             const Int* c_step, const Int* count) {                                                   \
    const Batch batch = {*count, {*a_step, *b_step, *c_step}};                                                        \
    gemm({type, "gemm_batch_strided", false, sizeof(Int) == 8}, kColumnMajor, transpose_code(trans_a),                \
         transpose_code(trans_b), *m, *n, *k, *alpha, a, *lda, b, *ldb, *beta, c, *ldc, &batch);                      \
  }                                                                                                                   \
  DEVMAT_EXPORT void cblas(int layout, int trans_a, int trans_b, Int m, Int n, Int k, Factor<T> alpha, const T* a,    \
                           Int lda, Int a_step, const T* b, Int ldb, Int b_step, Factor<T> beta, T* c, Int ldc,       \
                           Int c_step, Int count) {                                                                   \
    const Batch batch = {count, {a_step, b_step, c_step}};                                                            \
    gemm({type, "gemm_batch_strided", true, sizeof(Int) == 8}, layout, trans_a, trans_b, m, n, k, value_of<T>(alpha), \
         a, lda, b, ldb, value_of<T>(beta), c, ldc, &batch);                                                          \
  }

#define DEVMAT_GEMV(fortran, cblas, type, T, Int)                                                                     \
  DEVMAT_EXPORT void fortran(const char* trans, const Int* m, const Int* n, const T* alpha, const T* a,               \
                             const Int* lda, const T* x, const Int* x_step, const T* beta, T* y, const Int* y_step) { \
    gemv({type, "gemv", false, sizeof(Int) == 8}, kColumnMajor, transpose_code(trans), *m, *n, *alpha, a, *lda, x,    \
         *x_step, *beta, y, *y_step);                                                                                 \
  }                                                                                                                   \
  DEVMAT_EXPORT void cblas(int layout, int trans, Int m, Int n, T alpha, const T* a, Int lda, const T* x, Int x_step, \
                           T beta, T* y, Int y_step) {                                                                \
    gemv({type, "gemv", true, sizeof(Int) == 8}, layout, trans, m, n, alpha, a, lda, x, x_step, beta, y, y_step);     \
  }

#define DEVMAT_SYRK(fortran, cblas, type, T, Int)                                                                     \
  DEVMAT_EXPORT void fortran(const char* uplo, const char* trans, const Int* n, const Int* k, const T* alpha,         \
                             const T* a, const Int* lda, const T* beta, T* c, const Int* ldc) {                       \
    syrk({type, "syrk", false, sizeof(Int) == 8}, kColumnMajor, triangle_code(uplo), transpose_code(trans), *n, *k,   \
         *alpha, a, *lda, *beta, c, *ldc);                                                                            \
  }                                                                                                                   \
  DEVMAT_EXPORT void cblas(int layout, int uplo, int trans, Int n, Int k, T alpha, const T* a, Int lda, T beta, T* c, \
                           Int ldc) {                                                                                 \
    syrk({type, "syrk", true, sizeof(Int) == 8}, layout, uplo, trans, n, k, alpha, a, lda, beta, c, ldc);             \
  }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
DEVMAT_NAMES(DEVMAT_GEMM, sgemm, 's', float)
DEVMAT_NAMES(DEVMAT_GEMM, dgemm, 'd', double)
DEVMAT_NAMES(DEVMAT_GEMM, cgemm, 'c', Complex)
DEVMAT_NAMES(DEVMAT_GEMM, zgemm, 'z', DoubleComplex)
DEVMAT_NAMES(DEVMAT_BATCH, sgemm_batch_strided, 's', float)
DEVMAT_NAMES(DEVMAT_BATCH, dgemm_batch_strided, 'd', double)
DEVMAT_NAMES(DEVMAT_BATCH, cgemm_batch_strided, 'c', Complex)
DEVMAT_NAMES(DEVMAT_BATCH, zgemm_batch_strided, 'z', DoubleComplex)
DEVMAT_NAMES(DEVMAT_GEMV, sgemv, 's', float)
DEVMAT_NAMES(DEVMAT_GEMV, dgemv, 'd', double)
DEVMAT_NAMES(DEVMAT_SYRK, ssyrk, 's', float)
DEVMAT_NAMES(DEVMAT_SYRK, dsyrk, 'd', double)
// clang-format on

}  // namespace devmat::blas
