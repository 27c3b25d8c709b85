#include <optional>

#include "backend/cuda/cublas.hpp"
#include "backend/cuda/execute.hpp"

namespace devmat::cuda {
namespace {

// A matrix as column-major cuBLAS sees it.
struct Layout {
  cublasOperation_t operation;
  int64_t leading;
};

std::optional<Layout> layout_of(const Matrices& x, int64_t rows, int64_t columns) {
  if ((rows == 1 || x.row_stride == 1) && (columns == 1 || x.column_stride >= rows)) {
    return Layout{CUBLAS_OP_N, columns == 1 ? rows : x.column_stride};
  }
  if ((columns == 1 || x.column_stride == 1) && (rows == 1 || x.row_stride >= columns)) {
    return Layout{CUBLAS_OP_T, rows == 1 ? columns : x.row_stride};
  }
  return std::nullopt;
}

// The same product as Cᵀ = Bᵀ Aᵀ.
Gemm transposed(Gemm gemm) {
  std::swap(gemm.m, gemm.n);
  std::swap(gemm.a, gemm.b);
  for (Matrices* x : {&gemm.a, &gemm.b, &gemm.c}) std::swap(x->row_stride, x->column_stride);
  return gemm;
}

cudaDataType data_type(DType dtype) {
  switch (dtype) {
    case DType::kFloat64: return CUDA_R_64F;
    case DType::kFloat16: return CUDA_R_16F;
    case DType::kBFloat16: return CUDA_R_16BF;
    default: return CUDA_R_32F;
  }
}

cublasComputeType_t compute_type(const CudaStream& stream, DType input) {
  if (input == DType::kFloat64) return CUBLAS_COMPUTE_64F;
  return input == DType::kFloat32 && stream.options().tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
}

// False if cuBLAS cannot do this product, and has queued nothing.
bool try_cublas(CudaStream& stream, const Gemm& given) {
  const auto as_given = layout_of(given.c, given.m, given.n);
  const Gemm gemm = as_given && as_given->operation == CUBLAS_OP_N ? given : transposed(given);
  const auto a = layout_of(gemm.a, gemm.m, gemm.k);
  const auto b = layout_of(gemm.b, gemm.k, gemm.n);
  const auto c = layout_of(gemm.c, gemm.m, gemm.n);
  if (!a || !b || !c) return false;
  if (gemm.batch > 1 && (gemm.a.batch_stride < 0 || gemm.b.batch_stride < 0 || gemm.c.batch_stride < 0)) return false;

  const float single[] = {static_cast<float>(gemm.alpha), static_cast<float>(gemm.beta)};
  const bool is_double = gemm.input == DType::kFloat64;
  const void* alpha = is_double ? static_cast<const void*>(&gemm.alpha) : &single[0];
  const void* beta = is_double ? static_cast<const void*>(&gemm.beta) : &single[1];
  const cudaDataType input = data_type(gemm.input);
  const cudaDataType output = data_type(gemm.output);
  const cublasComputeType_t compute = compute_type(stream, gemm.input);
  const Cublas& api = stream.card().cublas();
  const cublasStatus_t status =
      gemm.batch == 1
          ? api.cublasGemmEx_64(stream.blas(), a->operation, b->operation, gemm.m, gemm.n, gemm.k, alpha, gemm.a.data,
                                input, a->leading, gemm.b.data, input, b->leading, beta, gemm.c.data, output,
                                c->leading, compute, CUBLAS_GEMM_DEFAULT)
          : api.cublasGemmStridedBatchedEx_64(stream.blas(), a->operation, b->operation, gemm.m, gemm.n, gemm.k, alpha,
                                              gemm.a.data, input, a->leading, gemm.a.batch_stride, gemm.b.data, input,
                                              b->leading, gemm.b.batch_stride, beta, gemm.c.data, output, c->leading,
                                              gemm.c.batch_stride, gemm.batch, compute, CUBLAS_GEMM_DEFAULT);
  // bfloat16 on an older card, or sizes that no kernel of cuBLAS takes.
  if (status == CUBLAS_STATUS_NOT_SUPPORTED || status == CUBLAS_STATUS_ARCH_MISMATCH) return false;
  // cuBLAS hides a permanent fault behind a code of its own.
  if (status != CUBLAS_STATUS_SUCCESS && status != CUBLAS_STATUS_ALLOC_FAILED) {
    const CUresult state = driver().cuStreamQuery(stream.handle());
    if (state != CUDA_ERROR_NOT_READY) stream.context().check(state, "cuStreamQuery");
  }
  check_cublas(stream.context(), status, "cublasGemmEx");
  return true;
}

}  // namespace

void execute(CudaStream& stream, const Gemm& gemm) {
  const bool plain = gemm.k > 0 && gemm.bias == nullptr && gemm.activation == Activation::kNone;
  if (!plain || !stream.card().cublas().problem.empty() || !try_cublas(stream, gemm)) builtin_gemm(stream, gemm);
}

}  // namespace devmat::cuda
