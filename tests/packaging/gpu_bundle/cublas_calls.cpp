// The library gets cuBLAS's functions from dlsym. This program has its own, which hands out counting wrappers.
#include "cublas_calls.hpp"

#include <dlfcn.h>

#include <cstring>

#include "backend/cuda/blas/cublas_api.hpp"

namespace {

#ifdef __aarch64__
constexpr const char* kFirstGlibc = "GLIBC_2.17";
#else
constexpr const char* kFirstGlibc = "GLIBC_2.2.5";
#endif

CublasCalls calls;

template <class Function>
struct Counted;

// The watched functions all differ in type, so each has an instance of its own.
template <class... Args>
struct Counted<cublasStatus_t(Args...)> {
  static inline void* real = nullptr;

  static cublasStatus_t call(Args... args) {
    const cublasStatus_t status = reinterpret_cast<cublasStatus_t (*)(Args...)>(real)(args...);
    if (Dl_info where{}; status == CUBLAS_STATUS_SUCCESS && dladdr(real, &where) != 0) {
      calls = {calls.count + 1, where.dli_sname != nullptr ? where.dli_sname : "", where.dli_fname};
    }
    return status;
  }

  static void* wrap(void* function) {
    if (function == nullptr) return nullptr;
    real = function;
    return reinterpret_cast<void*>(&call);
  }
};

}  // namespace

const CublasCalls& cublas_calls() { return calls; }

extern "C" [[gnu::visibility("default")]] void* dlsym(void* __restrict library, const char* __restrict name) noexcept {
  static const auto real = reinterpret_cast<decltype(&dlsym)>(dlvsym(RTLD_NEXT, "dlsym", kFirstGlibc));
#define WATCH(function) \
  if (std::strcmp(name, #function) == 0) return Counted<decltype(function)>::wrap(real(library, name));
  WATCH(cublasGemmEx_64)
  WATCH(cublasGemmStridedBatchedEx_64)
  WATCH(cublasLtMatmul)
#undef WATCH
  // As a tail call, so that RTLD_DEFAULT and RTLD_NEXT still start from the caller's library.
  return real(library, name);
}
