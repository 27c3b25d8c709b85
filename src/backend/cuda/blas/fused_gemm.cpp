#include "backend/cuda/blas/fused_gemm.hpp"

#include <bit>
#include <tuple>

#include "backend/cuda/stream.hpp"

namespace devmat::cuda {
namespace {

constexpr size_t kMostPlans = 512;

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cublasStatus_t (*)(Handle)>;

// No kernel gains from more than 16 bytes, and finer steps would multiply the plans.
uint32_t alignment_of(const void* data) { return 1U << std::countr_zero(reinterpret_cast<uintptr_t>(data) | 16); }

// The least aligned matrix of the batch.
uint32_t alignment_of(const BlasProduct::Matrix& x) {
  const int64_t item = x.type == CUDA_R_64F ? 8 : x.type == CUDA_R_32F ? 4 : 2;
  return std::min(alignment_of(x.data), alignment_of(reinterpret_cast<const void*>(x.batch_stride * item)));
}

}  // namespace

// The descriptors of one product, and its algorithm if it has one.
class FusedGemm::Plan {
 public:
  Plan(const FusedGemm& owner, CudaStream& stream, const BlasProduct& product, const void* bias, size_t workspace_bytes)
      : api_(owner.api_),
        context_(stream.context()),
        operation_(create(api_.cublasLtMatmulDescCreate, api_.cublasLtMatmulDescDestroy, product.compute,
                          product.scalar_type())),
        a_(describe(product.a, product.batch, product.m, product.k)),
        b_(describe(product.b, product.batch, product.k, product.n)),
        c_(describe(product.c, product.batch, product.m, product.n)) {
    set(api_.cublasLtMatmulDescSetAttribute, operation_, CUBLASLT_MATMUL_DESC_TRANSA, int32_t{product.a.operation});
    set(api_.cublasLtMatmulDescSetAttribute, operation_, CUBLASLT_MATMUL_DESC_TRANSB, int32_t{product.b.operation});
    set(api_.cublasLtMatmulDescSetAttribute, operation_, CUBLASLT_MATMUL_DESC_EPILOGUE,
        uint32_t{CUBLASLT_EPILOGUE_BIAS});
    // The heuristic reads the bias's alignment off the pointer, so show it one that is no better than the key says.
    set_bias(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(bias) | 16));
    choose_algorithm(owner.handle_, product, workspace_bytes);
  }

  bool run(cublasLtHandle_t handle, CudaStream& stream, const BlasProduct& product, const void* bias,
           std::span<std::byte> workspace) {
    if (!algorithm_) return false;
    set_bias(bias);
    const cublasStatus_t status =
        api_.cublasLtMatmul(handle, operation_.get(), &product.alpha, product.a.data, a_.get(), product.b.data,
                            b_.get(), &product.beta, product.c.data, c_.get(), product.c.data, c_.get(), &*algorithm_,
                            workspace.data(), workspace.size(), stream.handle());
    return was_queued(context_, status, "cublasLtMatmul");
  }

 private:
  template <class Handle, class... Parameters, class... Args>
  Owned<Handle> create(cublasStatus_t (*make)(Handle*, Parameters...), cublasStatus_t (*destroy)(Handle),
                       Args... args) {
    Handle handle = nullptr;
    check_cublas(context_, make(&handle, args...), "creating a cuBLASLt descriptor");
    return {handle, destroy};
  }

  // Each attribute takes a value of one exact size.
  template <class Setter, class Object, class Attribute, class Value>
  void set(Setter setter, const Object& object, Attribute attribute, Value value) {
    check_cublas(context_, setter(object.get(), attribute, &value, sizeof(value)), "setting a cuBLASLt attribute");
  }

  void set_bias(const void* bias) {
    set(api_.cublasLtMatmulDescSetAttribute, operation_, CUBLASLT_MATMUL_DESC_BIAS_POINTER, bias);
  }

  Owned<cublasLtMatrixLayout_t> describe(const BlasProduct::Matrix& x, int64_t batch, int64_t rows, int64_t columns) {
    if (x.operation == CUBLAS_OP_T) std::swap(rows, columns);
    auto layout =
        create(api_.cublasLtMatrixLayoutCreate, api_.cublasLtMatrixLayoutDestroy, x.type, rows, columns, x.leading);
    const auto setter = api_.cublasLtMatrixLayoutSetAttribute;
    set(setter, layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, static_cast<int32_t>(batch));
    set(setter, layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, x.batch_stride);
    return layout;
  }

  void choose_algorithm(cublasLtHandle_t handle, const BlasProduct& product, uint64_t workspace_bytes) {
    const auto preference = create(api_.cublasLtMatmulPreferenceCreate, api_.cublasLtMatmulPreferenceDestroy);
    const auto prefer = [&](cublasLtMatmulPreferenceAttributes_t attribute, auto value) {
      set(api_.cublasLtMatmulPreferenceSetAttribute, preference, attribute, value);
    };
    prefer(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, workspace_bytes);
    // The other schemes add partial sums in the output's type.
    prefer(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE});
    prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, alignment_of(product.a));
    prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, alignment_of(product.b));
    prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, alignment_of(product.c));
    prefer(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, alignment_of(product.c));
    cublasLtMatmulHeuristicResult_t result{};
    int found = 0;
    const cublasStatus_t status = api_.cublasLtMatmulAlgoGetHeuristic(
        handle, operation_.get(), a_.get(), b_.get(), c_.get(), c_.get(), preference.get(), 1, &result, &found);
    // Some releases call an epilogue that they lack for these types an invalid value.
    if (is_unsupported(status) || status == CUBLAS_STATUS_INVALID_VALUE) return;
    check_cublas(context_, status, "cublasLtMatmulAlgoGetHeuristic");
    if (found > 0 && result.state == CUBLAS_STATUS_SUCCESS) algorithm_ = result.algo;
  }

  const Cublas& api_;
  Context& context_;
  Owned<cublasLtMatmulDesc_t> operation_;
  Owned<cublasLtMatrixLayout_t> a_, b_, c_;
  std::optional<cublasLtMatmulAlgo_t> algorithm_;
};

FusedGemm::FusedGemm(const Cublas& api, Context& context) : api_(api) {
  DEVMAT_CUBLAS(api, context, cublasLtCreate, &handle_);
}

FusedGemm::~FusedGemm() = default;

bool FusedGemm::run(CudaStream& stream, const BlasProduct& product, const void* bias, std::span<std::byte> workspace) {
  const auto& [a, b, c] = std::tie(product.a, product.b, product.c);
  if (std::max({product.batch, product.m, product.n, product.k, a.leading, b.leading, c.leading}) > INT32_MAX)
    return false;
  const auto room = static_cast<int64_t>(workspace.size());
  const Key key = {product.batch,  product.m,       product.n,       product.k,       product.compute,
                   a.type,         c.type,          a.operation,     b.operation,     room,
                   a.leading,      b.leading,       c.leading,       a.batch_stride,  b.batch_stride,
                   c.batch_stride, alignment_of(a), alignment_of(b), alignment_of(c), alignment_of(bias)};
  auto found = plans_.find(key);
  if (found == plans_.end()) {
    if (plans_.size() == kMostPlans) plans_.clear();  // queued work does not need its descriptors
    found = plans_.emplace(key, std::make_unique<Plan>(*this, stream, product, bias, workspace.size())).first;
  }
  return found->second->run(handle_, stream, product, bias, workspace);
}

}  // namespace devmat::cuda
