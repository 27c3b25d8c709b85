#pragma once

#include <cuda.h>
#include <library_types.h>

#include <cstddef>
#include <cstdint>

// The part of cuBLAS and cuBLASLt that devmat and its test double use. Their headers come only with the libraries,
// which are a download of 400 MB, so it is declared here. tests/backends/cuda_double/declarations compares the two.

// clang-format off
// ENUM(type, enumerators), with X(name, value) for each
#define DEVMAT_CUBLAS_ENUMS(ENUM, X)                                                                                   \
  ENUM(cublasStatus_t,                                                                                                 \
    X(CUBLAS_STATUS_SUCCESS, 0) X(CUBLAS_STATUS_NOT_INITIALIZED, 1) X(CUBLAS_STATUS_ALLOC_FAILED, 3)                   \
    X(CUBLAS_STATUS_INVALID_VALUE, 7) X(CUBLAS_STATUS_ARCH_MISMATCH, 8) X(CUBLAS_STATUS_EXECUTION_FAILED, 13)          \
    X(CUBLAS_STATUS_NOT_SUPPORTED, 15))                                                                                \
  ENUM(cublasOperation_t,                                                                                              \
    X(CUBLAS_OP_N, 0) X(CUBLAS_OP_T, 1))                                                                               \
  ENUM(cublasGemmAlgo_t,                                                                                               \
    X(CUBLAS_GEMM_DEFAULT, -1) X(CUBLAS_GEMM_DEFAULT_TENSOR_OP, 99))                                                   \
  ENUM(cublasMath_t,                                                                                                   \
    X(CUBLAS_DEFAULT_MATH, 0) X(CUBLAS_TENSOR_OP_MATH, 1) X(CUBLAS_PEDANTIC_MATH, 2)                                   \
    X(CUBLAS_TF32_TENSOR_OP_MATH, 3) X(CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION, 16))                          \
  ENUM(cublasComputeType_t,                                                                                            \
    X(CUBLAS_COMPUTE_32F, 68) X(CUBLAS_COMPUTE_32F_PEDANTIC, 69) X(CUBLAS_COMPUTE_64F, 70)                             \
    X(CUBLAS_COMPUTE_64F_PEDANTIC, 71) X(CUBLAS_COMPUTE_32F_FAST_16F, 74) X(CUBLAS_COMPUTE_32F_FAST_16BF, 75)          \
    X(CUBLAS_COMPUTE_32F_FAST_TF32, 77))                                                                               \
  ENUM(cublasLtOrder_t,                                                                                                \
    X(CUBLASLT_ORDER_COL, 0))                                                                                          \
  ENUM(cublasLtEpilogue_t,                                                                                             \
    X(CUBLASLT_EPILOGUE_DEFAULT, 1) X(CUBLASLT_EPILOGUE_RELU, 2) X(CUBLASLT_EPILOGUE_BIAS, 4)                          \
    X(CUBLASLT_EPILOGUE_RELU_BIAS, 6) X(CUBLASLT_EPILOGUE_GELU, 32) X(CUBLASLT_EPILOGUE_GELU_BIAS, 36))                \
  ENUM(cublasLtReductionScheme_t,                                                                                      \
    X(CUBLASLT_REDUCTION_SCHEME_NONE, 0) X(CUBLASLT_REDUCTION_SCHEME_INPLACE, 1)                                       \
    X(CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE, 2) X(CUBLASLT_REDUCTION_SCHEME_OUTPUT_TYPE, 4)                           \
    X(CUBLASLT_REDUCTION_SCHEME_MASK, 7))                                                                              \
  ENUM(cublasLtMatrixLayoutAttribute_t,                                                                                \
    X(CUBLASLT_MATRIX_LAYOUT_ORDER, 1) X(CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, 5)                                        \
    X(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, 6))                                                                 \
  ENUM(cublasLtMatmulDescAttributes_t,                                                                                 \
    X(CUBLASLT_MATMUL_DESC_TRANSA, 3) X(CUBLASLT_MATMUL_DESC_TRANSB, 4) X(CUBLASLT_MATMUL_DESC_EPILOGUE, 7)            \
    X(CUBLASLT_MATMUL_DESC_BIAS_POINTER, 8) X(CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, 26))                                \
  ENUM(cublasLtMatmulPreferenceAttributes_t,                                                                           \
    X(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, 1) X(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, 3)                    \
    X(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, 5) X(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, 6)                  \
    X(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, 7) X(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, 8))

// X(name, parameters). Each returns a cublasStatus_t.
#define DEVMAT_CUBLAS_FUNCTIONS(X)                                                                                     \
  X(cublasGetProperty, (libraryPropertyType, int*))                                                                    \
  X(cublasCreate_v2, (cublasHandle_t*))                                                                                \
  X(cublasDestroy_v2, (cublasHandle_t))                                                                                \
  X(cublasSetStream_v2, (cublasHandle_t, cudaStream_t))                                                                \
  X(cublasSetWorkspace_v2, (cublasHandle_t, void*, size_t))                                                            \
  X(cublasSetMathMode, (cublasHandle_t, cublasMath_t))                                                                 \
  X(cublasGemmEx, (cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int, const void*, const void*,      \
    cudaDataType, int, const void*, cudaDataType, int, const void*, void*, cudaDataType, int, cublasComputeType_t,     \
    cublasGemmAlgo_t))                                                                                                 \
  X(cublasGemmEx_64, (cublasHandle_t, cublasOperation_t, cublasOperation_t, int64_t, int64_t, int64_t, const void*,    \
    const void*, cudaDataType, int64_t, const void*, cudaDataType, int64_t, const void*, void*, cudaDataType,          \
    int64_t, cublasComputeType_t, cublasGemmAlgo_t))                                                                   \
  X(cublasGemmStridedBatchedEx, (cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int, const void*,     \
    const void*, cudaDataType, int, long long, const void*, cudaDataType, int, long long, const void*, void*,          \
    cudaDataType, int, long long, int, cublasComputeType_t, cublasGemmAlgo_t))                                         \
  X(cublasGemmStridedBatchedEx_64, (cublasHandle_t, cublasOperation_t, cublasOperation_t, int64_t, int64_t, int64_t,   \
    const void*, const void*, cudaDataType, int64_t, long long, const void*, cudaDataType, int64_t, long long,         \
    const void*, void*, cudaDataType, int64_t, long long, int64_t, cublasComputeType_t, cublasGemmAlgo_t))             \
  X(cublasLtGetProperty, (libraryPropertyType, int*))                                                                  \
  X(cublasLtCreate, (cublasLtHandle_t*))                                                                               \
  X(cublasLtDestroy, (cublasLtHandle_t))                                                                               \
  X(cublasLtMatmulDescCreate, (cublasLtMatmulDesc_t*, cublasComputeType_t, cudaDataType))                              \
  X(cublasLtMatmulDescDestroy, (cublasLtMatmulDesc_t))                                                                 \
  X(cublasLtMatmulDescSetAttribute, (cublasLtMatmulDesc_t, cublasLtMatmulDescAttributes_t, const void*, size_t))       \
  X(cublasLtMatrixLayoutCreate, (cublasLtMatrixLayout_t*, cudaDataType, uint64_t, uint64_t, int64_t))                  \
  X(cublasLtMatrixLayoutDestroy, (cublasLtMatrixLayout_t))                                                             \
  X(cublasLtMatrixLayoutSetAttribute, (cublasLtMatrixLayout_t, cublasLtMatrixLayoutAttribute_t, const void*,           \
    size_t))                                                                                                           \
  X(cublasLtMatmulPreferenceCreate, (cublasLtMatmulPreference_t*))                                                     \
  X(cublasLtMatmulPreferenceDestroy, (cublasLtMatmulPreference_t))                                                     \
  X(cublasLtMatmulPreferenceSetAttribute, (cublasLtMatmulPreference_t, cublasLtMatmulPreferenceAttributes_t,           \
    const void*, size_t))                                                                                              \
  X(cublasLtMatmulAlgoGetHeuristic, (cublasLtHandle_t, cublasLtMatmulDesc_t, cublasLtMatrixLayout_t,                   \
    cublasLtMatrixLayout_t, cublasLtMatrixLayout_t, cublasLtMatrixLayout_t, cublasLtMatmulPreference_t, int,           \
    cublasLtMatmulHeuristicResult_t*, int*))                                                                           \
  X(cublasLtMatmul, (cublasLtHandle_t, cublasLtMatmulDesc_t, const void*, const void*, cublasLtMatrixLayout_t,         \
    const void*, cublasLtMatrixLayout_t, const void*, const void*, cublasLtMatrixLayout_t, void*,                      \
    cublasLtMatrixLayout_t, const cublasLtMatmulAlgo_t*, void*, size_t, cudaStream_t))
// clang-format on

// After NVIDIA's own header, only the lists and the assertions are left, to be checked against it.
#ifndef CUBLAS_API_H_
// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses, performance-enum-size)

#define DEVMAT_ENUM(type, enumerators) enum type : int { enumerators };
#define DEVMAT_X(name, value) name = (value),
DEVMAT_CUBLAS_ENUMS(DEVMAT_ENUM, DEVMAT_X)
#undef DEVMAT_X
#undef DEVMAT_ENUM

using cudaStream_t = CUstream;
using cublasHandle_t = struct cublasContext*;
using cublasLtHandle_t = struct cublasLtContext*;
using cublasLtMatmulDesc_t = struct cublasLtMatmulDescOpaque_t*;
using cublasLtMatrixLayout_t = struct cublasLtMatrixLayoutOpaque_t*;
using cublasLtMatmulPreference_t = struct cublasLtMatmulPreferenceOpaque_t*;

struct cublasLtMatmulAlgo_t {
  uint64_t opaque[8];
};

struct cublasLtMatmulHeuristicResult_t {
  cublasLtMatmulAlgo_t algo;
  size_t workspaceSize;
  cublasStatus_t state;
  uint32_t unused[5];
};

#define DEVMAT_X(name, parameters) extern "C" cublasStatus_t name parameters;
DEVMAT_CUBLAS_FUNCTIONS(DEVMAT_X)
#undef DEVMAT_X

// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses, performance-enum-size)
#endif

static_assert(sizeof(cublasLtMatmulAlgo_t) == 64 && sizeof(cublasLtMatmulHeuristicResult_t) == 96);
static_assert(offsetof(cublasLtMatmulHeuristicResult_t, algo) == 0 &&
              offsetof(cublasLtMatmulHeuristicResult_t, workspaceSize) == 64 &&
              offsetof(cublasLtMatmulHeuristicResult_t, state) == 72);
