#include "backend/cuda/blas/blas_product.hpp"

namespace devmat::cuda {
namespace {

cudaDataType data_type(DType dtype) {
  switch (dtype) {
    case DType::kFloat64: return CUDA_R_64F;
    case DType::kFloat16: return CUDA_R_16F;
    case DType::kBFloat16: return CUDA_R_16BF;
    default: return CUDA_R_32F;
  }
}

// cuBLAS checks the leading dimension of a single column too, where our stride means nothing.
std::optional<BlasProduct::Matrix> matrix_of(const Matrices& x, DType dtype, int64_t batch, int64_t rows,
                                             int64_t columns) {
  const int64_t batch_stride = batch > 1 ? x.batch_stride : 0;
  if (batch_stride < 0) return std::nullopt;
  if ((rows == 1 || x.row_stride == 1) && (columns == 1 || x.column_stride >= rows)) {
    return {{x.data, data_type(dtype), CUBLAS_OP_N, columns == 1 ? rows : x.column_stride, batch_stride}};
  }
  if ((columns == 1 || x.column_stride == 1) && (rows == 1 || x.row_stride >= columns)) {
    return {{x.data, data_type(dtype), CUBLAS_OP_T, rows == 1 ? columns : x.row_stride, batch_stride}};
  }
  return std::nullopt;
}

cublasComputeType_t compute_type(DType input, Precision precision) {
  const bool pedantic = precision == Precision::kPedantic;
  if (input == DType::kFloat64) return pedantic ? CUBLAS_COMPUTE_64F_PEDANTIC : CUBLAS_COMPUTE_64F;
  if (is_half(input) || precision == Precision::kFull) return CUBLAS_COMPUTE_32F;
  return pedantic ? CUBLAS_COMPUTE_32F_PEDANTIC : CUBLAS_COMPUTE_32F_FAST_TF32;
}

}  // namespace

std::optional<BlasProduct> BlasProduct::of(const Gemm& given, Precision precision) {
  if (given.k == 0) return std::nullopt;
  // Swapping comes first, because only then can cuBLASLt add the bias.
  for (const bool swapped : {true, false}) {
    const Gemm gemm = swapped ? transposed(given) : given;
    const auto c = matrix_of(gemm.c, gemm.output, gemm.batch, gemm.m, gemm.n);
    if (!c || c->operation != CUBLAS_OP_N) continue;
    const auto a = matrix_of(gemm.a, gemm.input, gemm.batch, gemm.m, gemm.k);
    const auto b = matrix_of(gemm.b, gemm.input, gemm.batch, gemm.k, gemm.n);
    if (!a || !b) break;
    BlasProduct product{*a, *b, *c, gemm.batch, gemm.m, gemm.n, gemm.k, compute_type(gemm.input, precision), swapped};
    product.alpha = product.scalar(gemm.alpha);
    product.set_beta(gemm.beta);
    return product;
  }
  return std::nullopt;
}

}  // namespace devmat::cuda
