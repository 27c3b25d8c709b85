// OpenBLAS, BLIS and MKL, through CBLAS with 32-bit integers.
#include <cstdlib>

#include "contender.hpp"

namespace bench {
namespace {

constexpr int kRowMajor = 101;
constexpr int kNoTranspose = 111;
constexpr int kTranspose = 112;

template <class T>
std::function<void()> bind_gemm(const Library& library, const char* name, const Problem& p) {
  auto* const gemm = library.get<void(int, int, int, int, int, int, T, const T*, int, const T*, int, T, T*, int)>(name);
  return [gemm, p] {
    for (int64_t item = 0; item < p.batch; ++item) {
      gemm(kRowMajor, p.trans_a ? kTranspose : kNoTranspose, p.trans_b ? kTranspose : kNoTranspose, int(p.m), int(p.n),
           int(p.k), 1, static_cast<T*>(p.a) + item * p.m * p.k, int(p.lda()), static_cast<T*>(p.b) + item * p.k * p.n,
           int(p.ldb()), 0, static_cast<T*>(p.c) + item * p.m * p.n, int(p.n));
    }
  };
}

Contender contender_of(const Library& library, const std::string& version) {
  return {version, [library](const Problem& p) -> std::function<void()> {
            if (p.dtype == DEVMAT_FLOAT32) return bind_gemm<float>(library, "cblas_sgemm", p);
            if (p.dtype == DEVMAT_FLOAT64) return bind_gemm<double>(library, "cblas_dgemm", p);
            return nullptr;
          }};
}

}  // namespace

Contender make_cblas(const std::string& name, int32_t threads) {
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
