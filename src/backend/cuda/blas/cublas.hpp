#pragma once

#include <string>

#include "backend/cuda/blas/cublas_api.hpp"
#include "backend/cuda/driver/context.hpp"

// Every symbol that we load. libcublas depends on libcublasLt, so one handle finds them all.
#define DEVMAT_CUBLAS_SYMBOLS(X)          \
  X(cublasGetProperty)                    \
  X(cublasCreate_v2)                      \
  X(cublasSetStream_v2)                   \
  X(cublasSetWorkspace_v2)                \
  X(cublasSetMathMode)                    \
  X(cublasGemmEx_64)                      \
  X(cublasGemmStridedBatchedEx_64)        \
  X(cublasLtCreate)                       \
  X(cublasLtMatmulDescCreate)             \
  X(cublasLtMatmulDescDestroy)            \
  X(cublasLtMatmulDescSetAttribute)       \
  X(cublasLtMatrixLayoutCreate)           \
  X(cublasLtMatrixLayoutDestroy)          \
  X(cublasLtMatrixLayoutSetAttribute)     \
  X(cublasLtMatmulPreferenceCreate)       \
  X(cublasLtMatmulPreferenceDestroy)      \
  X(cublasLtMatmulPreferenceSetAttribute) \
  X(cublasLtMatmulAlgoGetHeuristic)       \
  X(cublasLtMatmul)

// A checked call: DEVMAT_CUBLAS(api, context, cublasSetStream_v2, handle, stream).
#define DEVMAT_CUBLAS(api, context, function, ...) \
  ::devmat::cuda::check_cublas(context, (api).function(__VA_ARGS__), #function)

namespace devmat::cuda {

class Card;

// One major version of cuBLAS.
struct Cublas {
#define DEVMAT_X(name) decltype(&::name) name = nullptr;
  DEVMAT_CUBLAS_SYMBOLS(DEVMAT_X)
#undef DEVMAT_X

  bool overrides_precision = false;  // the environment tells it to use TF32, or to emulate
  std::string path;
  std::string version;  // "cuBLAS 13.1.0"
  std::string problem;  // if not empty, it is not loaded: where we looked, and how to install it
};

// The newest cuBLAS that suits the driver and a card of this architecture. DEVMAT_CUBLAS names the only folder to look
// in, or is "off".
const Cublas& cublas_for(int architecture);

// Needs the card's context to be current.
cublasHandle_t create_handle(const Cublas& api, Card& card);

void check_cublas(Context& context, cublasStatus_t status, const char* call);

// bfloat16 on an older card, or sizes that no kernel of cuBLAS takes.
inline bool is_unsupported(cublasStatus_t status) noexcept {
  return status == CUBLAS_STATUS_NOT_SUPPORTED || status == CUBLAS_STATUS_ARCH_MISMATCH;
}

// Checks a call that queues a product. False if it is unsupported.
bool was_queued(Context& context, cublasStatus_t status, const char* call);

}  // namespace devmat::cuda
