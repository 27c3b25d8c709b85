// OpenBLAS, BLIS, MKL and libdevmat_blas, with 32-bit integers.
#include <complex>
#include <cstdlib>

#include "contender.hpp"

namespace bench {
namespace {

constexpr int kRowMajor = 101;
constexpr int kColumnMajor = 102;
constexpr int kLower = 122;
constexpr int kNoTranspose = 111;
constexpr int kTranspose = 112;

template <class T>
constexpr bool kIsReal = std::is_floating_point_v<T>;

int layout_of(const Problem& p) { return p.column_major ? kColumnMajor : kRowMajor; }
int code_of(bool transposed) { return transposed ? kTranspose : kNoTranspose; }

// Column-major products in double precision use the Fortran name, as most of their callers do.
template <class T>
std::function<void()> bind_fortran_gemm(const Library& library, const std::string& type, const Problem& p) {
  using Int = const int*;
  auto* const gemm = library.get<void(const char*, const char*, Int, Int, Int, const T*, void*, Int, void*, Int,
                                      const T*, void*, Int, size_t, size_t)>((type + "gemm_").c_str());
  return [gemm, p, m = int(p.m), n = int(p.n), k = int(p.k), lda = int(p.lda()), ldb = int(p.ldb()), one = T(1),
          zero = T(0), trans_a = p.trans_a ? 'T' : 'N', trans_b = p.trans_b ? 'T' : 'N'] {
    gemm(&trans_a, &trans_b, &m, &n, &k, &one, p.a, &lda, p.b, &ldb, &zero, p.c, &m, 1, 1);
  };
}

template <class T>
std::function<void()> bind_gemm(const Library& library, const std::string& type, const Problem& p) {
  if (p.column_major && p.dtype == DEVMAT_FLOAT64 && p.batch == 1) return bind_fortran_gemm<T>(library, type, p);
  using Factor = std::conditional_t<kIsReal<T>, T, const T*>;
  static constexpr T kFactors[] = {T(0), T(1)};
  const auto factor = [](int which) -> Factor {
    if constexpr (kIsReal<T>) {
      return kFactors[which];
    } else {
      return kFactors + which;
    }
  };
  auto* const gemm =
      library.get<void(int, int, int, int, int, int, Factor, const T*, int, const T*, int, Factor, T*, int)>(
          ("cblas_" + type + "gemm").c_str());
  return [gemm, p, factor, layout = layout_of(p), trans_a = code_of(p.trans_a), trans_b = code_of(p.trans_b),
          lda = int(p.lda()), ldb = int(p.ldb()), ldc = int(p.ldc())] {
    for (int64_t item = 0; item < p.batch; ++item) {
      gemm(layout, trans_a, trans_b, int(p.m), int(p.n), int(p.k), factor(1), static_cast<T*>(p.a) + item * p.m * p.k,
           lda, static_cast<T*>(p.b) + item * p.k * p.n, ldb, factor(0), static_cast<T*>(p.c) + item * p.m * p.n, ldc);
    }
  };
}

template <class T>
std::function<void()> bind_real(const Library& library, const std::string& type, const Problem& p) {
  if (p.routine == Routine::kGemv) {
    auto* const gemv = library.get<void(int, int, int, int, T, void*, int, void*, int, T, void*, int)>(
        ("cblas_" + type + "gemv").c_str());
    return [gemv, p, rows = int(p.trans_a ? p.k : p.m), columns = int(p.trans_a ? p.m : p.k)] {
      gemv(layout_of(p), code_of(p.trans_a), rows, columns, 1, p.a, int(p.lda()), p.b, 1, 0, p.c, 1);
    };
  }
  if (p.routine == Routine::kSyrk) {
    auto* const syrk =
        library.get<void(int, int, int, int, int, T, void*, int, T, void*, int)>(("cblas_" + type + "syrk").c_str());
    return [syrk, p] {
      syrk(layout_of(p), kLower, code_of(p.trans_a), int(p.n), int(p.k), 1, p.a, int(p.lda()), 0, p.c, int(p.n));
    };
  }
  return bind_gemm<T>(library, type, p);
}

Contender contender_of(const Library& library, const std::string& version) {
  return {version, [library](const Problem& p) -> std::function<void()> {
            if (p.dtype == DEVMAT_FLOAT32) {
              return p.complex ? bind_gemm<std::complex<float>>(library, "c", p) : bind_real<float>(library, "s", p);
            }
            if (p.dtype != DEVMAT_FLOAT64) return nullptr;
            return p.complex ? bind_gemm<std::complex<double>>(library, "z", p) : bind_real<double>(library, "d", p);
          }};
}

}  // namespace

Contender make_cblas(const std::string& name, int32_t threads) {
#ifdef DEVMAT_BLAS_PATH
  if (name == "devmat-blas") {
    return contender_of(Library({DEVMAT_BLAS_PATH}), make_devmat("devmat", threads).version);
  }
#endif
  if (name == "openblas") {
    const Library library({"libopenblas.so.0", "libopenblas.dylib"});
    library.get<void(int)>("openblas_set_num_threads")(threads);
    return contender_of(library, library.get<const char*()>("openblas_get_config")());
  }
  if (name == "blis") {
    setenv("BLIS_NUM_THREADS", std::to_string(threads).c_str(), 1);
    const Library library({"libblis.so.4", "libblis.so"});
    library.get<void()>("bli_init")();
    const char* const kernels =
        library.get<const char*(int)>("bli_arch_string")(library.get<int()>("bli_arch_query_id")());
    return contender_of(
        library, std::string("BLIS ") + library.get<const char*()>("bli_info_get_version_str")() + " " + kernels);
  }
  if (name == "mkl") {
    const Library library({"libmkl_rt.so", "libmkl_rt.so.2"});
    library.get<void(int)>("MKL_Set_Num_Threads")(threads);
    char version[200] = {};
    library.get<void(char*, int)>("MKL_Get_Version_String")(version, sizeof(version) - 1);
    const std::string text = version;
    return contender_of(library, text.substr(0, text.find("-Product")));
  }
  return {};
}

}  // namespace bench
