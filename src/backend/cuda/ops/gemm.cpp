// cuBLAS does the sums, and no activation: its ReLU may turn NaN into 0, its GELU may use a fast tanh, and it may apply
// either, or a bias, to sums that it has already rounded to a half type.
#include <bit>

#include "backend/cuda/blas/fused_gemm.hpp"
#include "backend/cuda/ops/builtin_gemm.hpp"
#include "backend/cuda/ops/execute.hpp"

namespace devmat::cuda {
namespace {

constexpr size_t kLeastWorkspace = 16 << 10;  // with less, products may fail

// What NVIDIA advises.
size_t best_workspace(Card& card) { return card.context().info().architecture >= 90 ? 32 << 20 : 4 << 20; }

bool uses_cublas(Card& card, const Gemm& gemm) { return gemm.k > 0 && card.cublas().problem.empty(); }

// Room for a half type's sums as float32, where they must not be rounded before the epilogue; or 0.
size_t wide_sums_bytes(const Gemm& gemm) {
  const bool needed = gemm.activation != Activation::kNone || (gemm.bias != nullptr && gemm.beta != 0);
  return is_half(gemm.output) && needed ? (dense_sums_bytes(gemm) + 255) / 256 * 256 : 0;
}

BlasProduct blas_product(CudaStream& stream, const Gemm& gemm) {
  const Precision precision = stream.options().tf32                        ? Precision::kTf32
                              : stream.card().cublas().overrides_precision ? Precision::kPedantic
                                                                           : Precision::kFull;
  return BlasProduct::of(gemm, precision).value();
}

// False if cuBLAS has no kernel for it, and has queued nothing.
bool multiply(CudaStream& stream, const BlasProduct& p, std::span<std::byte> workspace) {
  const Cublas& api = stream.card().cublas();
  cublasContext* blas = stream.blas(workspace);
  const cublasStatus_t status =
      p.batch == 1 ? api.cublasGemmEx_64(blas, p.a.operation, p.b.operation, p.m, p.n, p.k, &p.alpha, p.a.data,
                                         p.a.type, p.a.leading, p.b.data, p.b.type, p.b.leading, &p.beta, p.c.data,
                                         p.c.type, p.c.leading, p.compute, CUBLAS_GEMM_DEFAULT)
                   : api.cublasGemmStridedBatchedEx_64(
                         blas, p.a.operation, p.b.operation, p.m, p.n, p.k, &p.alpha, p.a.data, p.a.type, p.a.leading,
                         p.a.batch_stride, p.b.data, p.b.type, p.b.leading, p.b.batch_stride, &p.beta, p.c.data,
                         p.c.type, p.c.leading, p.c.batch_stride, p.batch, p.compute, CUBLAS_GEMM_DEFAULT);
  return was_queued(stream.context(), status, "cublasGemmEx");
}

void fill_with_bias(CudaStream& stream, const BlasProduct& product, const Gemm& gemm) {
  const Loop<2> rows{
      3,
      {product.batch, product.n, product.m},
      {product.c.data, const_cast<void*>(gemm.bias)},
      {{product.c.batch_stride, product.c.leading, 1}, {0, product.swapped ? 0 : 1, product.swapped ? 1 : 0}}};
  execute(stream, Copy{rows, item_size(gemm.output)});
}

bool try_cublas(CudaStream& stream, const Gemm& gemm) {
  const size_t wide_bytes = wide_sums_bytes(gemm);
  std::span<std::byte> workspace = stream.scratch().subspan(wide_bytes);
  // A graph may offer more, and another size could choose another kernel, with other last bits.
  workspace = workspace.first(std::min(std::bit_floor(workspace.size()), best_workspace(stream.card())));
  if (wide_bytes > 0) {
    const Matrices sums = dense_sums(gemm, stream.scratch().data());
    if (!multiply(stream, blas_product(stream, bare_product(gemm, sums)), workspace)) return false;
    gemm_epilogue(stream, gemm, sums);
    return true;
  }
  BlasProduct product = blas_product(stream, gemm);
  if (gemm.bias != nullptr && is_half(gemm.output)) {
    fill_with_bias(stream, product, gemm);  // beta * C is added before the rounding
    product.set_beta(1);
    return multiply(stream, product, workspace);
  }
  if (gemm.bias != nullptr && gemm.activation == Activation::kNone && product.swapped &&
      stream.fused_gemm().run(stream, product, gemm.bias, workspace)) {
    return true;
  }
  if (!multiply(stream, product, workspace)) return false;
  if (gemm.bias != nullptr || gemm.activation != Activation::kNone) {
    Gemm rest = gemm;
    rest.alpha = 1;
    rest.beta = 0;
    gemm_epilogue(stream, rest, gemm.c);
  }
  return true;
}

}  // namespace

bool runs(Card& card, const Gemm& gemm) {
  if (!uses_cublas(card, gemm)) return true;
  if (gemm.input == DType::kBFloat16 && card.context().info().architecture < 80) return false;
  return BlasProduct::of(gemm, Precision::kFull).has_value();
}

size_t scratch_bytes(Card& card, const Gemm& gemm) {
  if (!uses_cublas(card, gemm)) return builtin_gemm_scratch(card, gemm);
  // Under a tight limit, a slower product is better than none.
  const size_t sums = wide_sums_bytes(gemm);
  const size_t room = card.allocator().room();
  const size_t spare = std::bit_floor((room - std::min(room, sums)) / 2);
  return sums + std::clamp(spare, kLeastWorkspace, best_workspace(card));
}

void execute(CudaStream& stream, const Gemm& gemm) {
  if (!uses_cublas(stream.card(), gemm) || !try_cublas(stream, gemm)) builtin_gemm(stream, gemm);
}

}  // namespace devmat::cuda
