// libcublas: handles and GEMM.
#include <cublas_v2.h>

#include "cublas/product.hpp"

using namespace cuda_double;

namespace {

struct Handle {
  Context& context;
  CUstream stream = nullptr;
  void* workspace = nullptr;
  size_t workspace_bytes = 0;
  int math_mode = CUBLAS_DEFAULT_MATH;
};

auto& handles() {
  static auto* const instance = new Handles<cublasHandle_t, Handle, CUBLAS_STATUS_NOT_INITIALIZED>("cublas_handle");
  return *instance;
}

Operand operand(const void* data, cudaDataType type, cublasOperation_t operation, int64_t rows, int64_t columns,
                int64_t ld, int64_t batch_stride) {
  require_valid(operation == CUBLAS_OP_N || operation == CUBLAS_OP_T, "an unknown operation");
  if (operation == CUBLAS_OP_T) return {data, type, columns, rows, ld, batch_stride, true};
  return {data, type, rows, columns, ld, batch_stride, false};
}

// The four exported forms differ only in the width of their sizes and in having a batch.
cublasStatus_t gemm(const char* name, cublasHandle_t id, cublasOperation_t op_a, cublasOperation_t op_b, int64_t m,
                    int64_t n, int64_t k, const void* alpha, const void* a, cudaDataType a_type, int64_t lda,
                    int64_t a_stride, const void* b, cudaDataType b_type, int64_t ldb, int64_t b_stride,
                    const void* beta, void* c, cudaDataType c_type, int64_t ldc, int64_t c_stride, int64_t batch,
                    cublasComputeType_t compute, cublasGemmAlgo_t algorithm) {
  return blas_call(name, [&] {
    const Handle& handle = *handles().at(id);
    Product product;
    product.a = operand(a, a_type, op_a, m, k, lda, a_stride);
    product.b = operand(b, b_type, op_b, k, n, ldb, b_stride);
    product.c = product.d = operand(c, c_type, CUBLAS_OP_N, m, n, ldc, c_stride);
    product.batch = batch;
    product.compute = compute;
    read_scalars(product, alpha, beta);
    const int mode = handle.math_mode & ~CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
    const bool tensor_op = algorithm >= CUBLAS_GEMM_DEFAULT_TENSOR_OP || mode == CUBLAS_TENSOR_OP_MATH;
    product.input_bits = tensor_op || mode == CUBLAS_TF32_TENSOR_OP_MATH ? 10 : 0;
    product.narrow_sums = mode == handle.math_mode;
    product.workspace = handle.workspace;
    product.workspace_bytes = handle.workspace_bytes;
    queue_product(handle.context, handle.stream, product);
  });
}

}  // namespace

cublasStatus_t cublasGetProperty(libraryPropertyType part, int* value) {
  return blas_call(
      __func__, [&] { *value = version_part(part); }, Fails::kNever);
}

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) {
  return blas_call(__func__, [&] {
    Context& context = context_for_handle();
    const bool too_old = cublas_major() >= 13 && context.card.capability() < 75;
    if (too_old || driver_version() < cublas_major() * 1000) refuse(CUBLAS_STATUS_NOT_INITIALIZED);
    *handle = handles().add(std::make_shared<Handle>(Handle{context}));
  });
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
  const auto destroy = [&] {
    check_running();
    Context& context = handles().at(handle)->context;
    require(&context == &current_context(), CUBLAS_STATUS_NOT_INITIALIZED, "the handle is of another context");
    handles().remove(handle);
    wait_for(context);
  };
  return blas_call(__func__, destroy, Fails::kAfter);
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t id, cudaStream_t stream) {
  return blas_call(__func__, [&] {
    Handle& handle = *handles().at(id);
    handle.stream = stream;
    handle.workspace = nullptr;
    handle.workspace_bytes = 0;
  });
}

cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t id, void* workspace, size_t bytes) {
  return blas_call(__func__, [&] {
    Handle& handle = *handles().at(id);
    require_valid(reinterpret_cast<uintptr_t>(workspace) % 256 == 0, "the workspace is not aligned to 256 bytes");
    require_valid(bytes == 0 || bytes >= 16 << 10, "a workspace below 16 KiB may make products fail");
    handle.workspace = workspace;
    handle.workspace_bytes = bytes;
  });
}

cublasStatus_t cublasSetMathMode(cublasHandle_t id, cublasMath_t mode) {
  return blas_call(__func__, [&] { handles().at(id)->math_mode = mode; });
}

#define DEFINE_GEMMS(suffix, Size)                                                                                     \
  cublasStatus_t cublasGemmEx##suffix(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, Size m,   \
                                      Size n, Size k, const void* alpha, const void* a, cudaDataType a_type, Size lda, \
                                      const void* b, cudaDataType b_type, Size ldb, const void* beta, void* c,         \
                                      cudaDataType c_type, Size ldc, cublasComputeType_t compute,                      \
                                      cublasGemmAlgo_t algorithm) {                                                    \
    return gemm(__func__, handle, op_a, op_b, m, n, k, alpha, a, a_type, lda, 0, b, b_type, ldb, 0, beta, c, c_type,   \
                ldc, 0, 1, compute, algorithm);                                                                        \
  }                                                                                                                    \
  cublasStatus_t cublasGemmStridedBatchedEx##suffix(                                                                   \
      cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, Size m, Size n, Size k,                   \
      const void* alpha, const void* a, cudaDataType a_type, Size lda, long long a_stride, const void* b,              \
      cudaDataType b_type, Size ldb, long long b_stride, const void* beta, void* c, cudaDataType c_type, Size ldc,     \
      long long c_stride, Size batch, cublasComputeType_t compute, cublasGemmAlgo_t algorithm) {                       \
    return gemm(__func__, handle, op_a, op_b, m, n, k, alpha, a, a_type, lda, a_stride, b, b_type, ldb, b_stride,      \
                beta, c, c_type, ldc, c_stride, batch, compute, algorithm);                                            \
  }

DEFINE_GEMMS(, int)
DEFINE_GEMMS(_64, int64_t)
