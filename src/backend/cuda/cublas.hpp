#pragma once

#include <cublas_v2.h>

#include <string>

#include "backend/cuda/context.hpp"

#define DEVMAT_CUBLAS_SYMBOLS(X)                                                                            \
  X(cublasGetProperty)                                                                                      \
  X(cublasCreate_v2) X(cublasSetStream_v2) X(cublasSetWorkspace_v2) X(cublasSetMathMode) X(cublasGemmEx_64) \
      X(cublasGemmStridedBatchedEx_64)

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

}  // namespace devmat::cuda
