#include "cublas/product.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>

#include "core/capture.hpp"
#include "core/memory.hpp"

namespace cuda_double {
namespace {

constexpr std::array<Operand Product::*, 5> kOperands = {&Product::a, &Product::b, &Product::c, &Product::d,
                                                         &Product::bias};

int64_t span_of(const Operand& x) { return (x.columns - 1) * x.ld + x.rows; }

Range check_memory(const Context& context, const Operand& x, int64_t batch, const char* name) {
  const size_t item = size_of(x.type);
  require_valid(address_of(x.data) % item == 0, "a matrix is not aligned to its type");
  require_valid(batch == 1 || x.batch_stride >= 0, "a batch stride is negative");
  return device_range(context, address_of(x.data), ((batch - 1) * x.batch_stride + span_of(x)) * item, name);
}

// Whether two matrices of the output's batch share an element. They may interleave.
bool overlaps_itself(const Operand& d, int64_t batch) {
  for (int64_t i = 1; i < batch && i * d.batch_stride < span_of(d); ++i) {
    const int64_t columns = i * d.batch_stride / d.ld;
    const int64_t rows = i * d.batch_stride % d.ld;
    if (rows < d.rows || (d.ld - rows < d.rows && columns + 1 < d.columns)) return true;
  }
  return false;
}

// Whether a column of `x` shares a byte with the output, in the first product of the batch.
bool overlaps(const Operand& x, const Operand& d) {
  const auto item = static_cast<int64_t>(size_of(d.type));
  for (int64_t j = 0; j < x.columns; ++j) {
    const auto start = static_cast<int64_t>(address_of(x.data) + j * x.ld * size_of(x.type) - address_of(d.data));
    const auto end = start + x.rows * static_cast<int64_t>(size_of(x.type));
    const int64_t column = start < d.rows * item ? 0 : (start - d.rows * item) / (d.ld * item) + 1;
    if (column < d.columns && column * d.ld * item < end) return true;
  }
  return false;
}

int input_bits_of(const Product& product) {
  if (product.a.type != CUDA_R_32F) return 0;
  if (number_setting("ALWAYS_TF32", 0) != 0) return 10;
  if (product.compute == CUBLAS_COMPUTE_32F_PEDANTIC) return 0;
  if (product.compute == CUBLAS_COMPUTE_32F_FAST_16BF) return 7;
  if (product.compute == CUBLAS_COMPUTE_32F_FAST_16F) return 10;
  if (const char* forced = getenv("NVIDIA_TF32_OVERRIDE")) {
    if (strcmp(forced, "0") == 0 || strcmp(forced, "1") == 0) return *forced == '1' ? 10 : 0;
  }
  return product.compute == CUBLAS_COMPUTE_32F_FAST_TF32 ? 10 : product.input_bits;
}

}  // namespace

size_t size_of(cudaDataType type) { return type == CUDA_R_64F ? 8 : type == CUDA_R_32F ? 4 : 2; }

Context& context_for_handle() {
  if (phase() != Phase::kRunning) refuse(CUBLAS_STATUS_NOT_INITIALIZED);
  check_unsafe_call();
  current_context().check_health();
  return current_context();
}

void check_types(const Product& product, Card card) {
  const cudaDataType in = product.a.type;
  const cudaDataType out = product.d.type;
  const bool half = in == CUDA_R_16F || in == CUDA_R_16BF;
  bool listed = false;
  switch (product.compute) {
    case CUBLAS_COMPUTE_32F:
    case CUBLAS_COMPUTE_32F_PEDANTIC: listed = (half || in == CUDA_R_32F) && (out == in || out == CUDA_R_32F); break;
    case CUBLAS_COMPUTE_32F_FAST_TF32:
    case CUBLAS_COMPUTE_32F_FAST_16F:
    case CUBLAS_COMPUTE_32F_FAST_16BF: listed = in == CUDA_R_32F && out == in; break;
    case CUBLAS_COMPUTE_64F:
    case CUBLAS_COMPUTE_64F_PEDANTIC: listed = in == CUDA_R_64F && out == in; break;
    default: break;
  }
  require(listed && product.b.type == in && product.c.type == out, CUBLAS_STATUS_NOT_SUPPORTED,
          "the data types and the compute type do not go together");
  if (in == CUDA_R_16BF && card.capability() < 80) refuse(CUBLAS_STATUS_NOT_SUPPORTED);
}

void read_scalars(Product& product, const void* alpha, const void* beta) {
  const auto read = [&](const void* scalar) -> double {
    const bool wide = product.a.type == CUDA_R_64F;
    const std::byte* const bytes = host_range(scalar, wide ? 8 : 4).bytes();
    return wide ? *reinterpret_cast<const double*>(bytes) : *reinterpret_cast<const float*>(bytes);
  };
  product.alpha = read(alpha);
  product.beta = read(beta);
}

void queue_product(const Context& owner, CUstream handle, Product product) {
  check_running();
  require(&current_context() == &owner, CUBLAS_STATUS_EXECUTION_FAILED, "the handle is of another context");
  Stream& stream = current_stream(handle);
  check_types(product, owner.card);
  for (const Operand& x : {product.a, product.b, product.c, product.d}) {
    require_valid(x.rows >= 0 && x.columns >= 0 && product.batch >= 0, "a size is negative");
    require_valid(x.ld >= std::max<int64_t>(1, x.rows), "a leading dimension is below the rows that it spans");
    require_valid(x.rows > 0 && x.columns > 0 && product.batch > 0, "cuBLAS does not say what an empty product does");
  }

  constexpr const char* kNames[] = {"A", "B", "C", "the output", "the bias"};
  std::array<Range, kOperands.size()> ranges;
  for (size_t i = 0; i < kOperands.size(); ++i) {
    const Operand& x = product.*kOperands[i];
    if (x.rows > 0) ranges[i] = check_memory(owner, x, product.batch, kNames[i]);
  }
  require_valid(!overlaps_itself(product.d, product.batch), "the outputs of the batch overlap");
  require_valid(!overlaps(product.a, product.d) && !overlaps(product.b, product.d), "the output overlaps A or B");
  Range workspace;
  if (product.workspace_bytes > 0) {
    require_valid(address_of(product.workspace) % 256 == 0, "the workspace is not aligned to 256 bytes");
    workspace = device_range(owner, address_of(product.workspace), product.workspace_bytes, "the workspace");
  }
  product.input_bits = owner.card.capability() >= 80 ? input_bits_of(product) : 0;

  const auto run = [product, ranges, workspace] {
    if (workspace.allocation) memset(workspace.bytes(), 0xFF, std::min<size_t>(product.workspace_bytes, 1024));
    for (int64_t n = 0; n < product.batch; ++n) {
      Product one = product;
      for (size_t i = 0; i < kOperands.size(); ++i) {
        Operand& x = one.*kOperands[i];
        if (x.rows > 0) x.data = ranges[i].bytes() + n * x.batch_stride * size_of(x.type);
      }
      multiply(one);
    }
  };
  enqueue(stream, {Work::Kind::kDevice, run, workspace.address});
  count("products", owner.device);
  if (product.input_bits != 0) count("reduced_precision_products", owner.device);
  if (!workspace.allocation) count("workspaceless_products", owner.device);
}

int version_part(libraryPropertyType part) { return part == MAJOR_VERSION ? cublas_major() : 0; }

}  // namespace cuda_double
