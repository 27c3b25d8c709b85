#pragma once

#include <cublas_v2.h>

#include "core/entry.hpp"
#include "core/stream.hpp"

// What cuBLAS and cuBLASLt share: the checks of a product, and a plain column-major reference.
namespace cuda_double {

template <class Body>
cublasStatus_t blas_call(const char* name, Body&& body, Fails fails = Fails::kBefore) noexcept {
  return enter<CUBLAS_STATUS_ALLOC_FAILED, CUBLAS_STATUS_EXECUTION_FAILED>(name, fails, body);
}

inline void require_valid(bool condition, const char* message) {
  require(condition, CUBLAS_STATUS_INVALID_VALUE, message);
}

// Column-major matrices as they are stored. Sizes and strides count elements.
struct Operand {
  const void* data = nullptr;
  cudaDataType type = CUDA_R_32F;
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t ld = 0;
  int64_t batch_stride = 0;
  bool transposed = false;
};

enum class Activation { kNone, kRelu, kTanhGelu };

// D = activation(alpha * op(A) * op(B) + beta * C + bias), with one bias for each row.
struct Product {
  Operand a, b, c, d, bias;
  int64_t batch = 1;
  cublasComputeType_t compute = CUBLAS_COMPUTE_32F;
  double alpha = 1;
  double beta = 0;
  int input_bits = 0;        // if not 0, float32 inputs keep only this many bits of their mantissa
  bool narrow_sums = false;  // partial sums are kept in a 16-bit output type
  Activation activation = Activation::kNone;
  const void* workspace = nullptr;
  size_t workspace_bytes = 0;
};

size_t size_of(cudaDataType type);

// The context for a new handle, which cuBLAS has only with a running driver.
Context& context_for_handle();

// Refuses types that do not go together, or that the card lacks.
void check_types(const Product& product, Card card);

// Reads alpha and beta in the type that goes with the product's compute type.
void read_scalars(Product& product, const void* alpha, const void* beta);

// Checks the product and queues it.
void queue_product(const Context& owner, CUstream stream, Product product);

// One product of the batch, on memory that the host can touch.
void multiply(const Product& product);

// Serves cublasGetProperty and its Lt twin.
int version_part(libraryPropertyType part);
[[gnu::visibility("hidden")]] int cublas_major();

}  // namespace cuda_double
