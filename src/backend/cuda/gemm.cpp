#include "backend/cuda/execute.hpp"
#include "backend/cuda/fused_gemm.hpp"

namespace devmat::cuda {
namespace {

// False if cuBLAS cannot do this product, and has queued nothing.
bool try_plain(CudaStream& stream, const BlasProduct& p) {
  const Cublas& api = stream.card().cublas();
  const cublasStatus_t status =
      p.batch == 1 ? api.cublasGemmEx_64(stream.blas(), p.a.operation, p.b.operation, p.m, p.n, p.k, &p.alpha, p.a.data,
                                         p.a.type, p.a.leading, p.b.data, p.b.type, p.b.leading, &p.beta, p.c.data,
                                         p.c.type, p.c.leading, p.compute, CUBLAS_GEMM_DEFAULT)
                   : api.cublasGemmStridedBatchedEx_64(
                         stream.blas(), p.a.operation, p.b.operation, p.m, p.n, p.k, &p.alpha, p.a.data, p.a.type,
                         p.a.leading, p.a.batch_stride, p.b.data, p.b.type, p.b.leading, p.b.batch_stride, &p.beta,
                         p.c.data, p.c.type, p.c.leading, p.c.batch_stride, p.batch, p.compute, CUBLAS_GEMM_DEFAULT);
  return was_queued(stream.context(), status, "cublasGemmEx");
}

// The bias goes in through C, so that the sum is still rounded only once.
bool try_unfused(CudaStream& stream, BlasProduct product, const Gemm& gemm) {
  if (gemm.bias == nullptr) return try_plain(stream, product);
  if (gemm.beta != 0) return false;
  const Loop<2> rows{
      3,
      {product.batch, product.n, product.m},
      {product.c.data, const_cast<void*>(gemm.bias)},
      {{product.c.batch_stride, product.c.leading, 1}, {0, product.swapped ? 0 : 1, product.swapped ? 1 : 0}}};
  execute(stream, Copy{rows, item_size(gemm.output)});
  product.set_beta(1);
  return try_plain(stream, product);
}

void apply_activation(CudaStream& stream, const BlasProduct& product, const Gemm& gemm) {
  const BlasProduct::Matrix& c = product.c;
  Loop<2> loop{3,
               {product.batch, product.n, product.m},
               {c.data, c.data},
               {{c.batch_stride, c.leading, 1}, {c.batch_stride, c.leading, 1}}};
  if (c.leading == product.m && (product.batch == 1 || c.batch_stride == product.n * product.m)) {
    loop = {1, {loop.size()}, {c.data, c.data}, {{1}, {1}}};
  }
  const UnaryOp op = gemm.activation == Activation::kRelu   ? UnaryOp::kRelu
                     : gemm.activation == Activation::kGelu ? UnaryOp::kGelu
                                                            : UnaryOp::kGeluTanh;
  execute(stream, Unary{loop, op, gemm.output});
}

// Fuses as much as cuBLASLt can. False if the product is left to our own kernel.
bool try_cublas(CudaStream& stream, const Gemm& gemm) {
  if (!stream.card().cublas().problem.empty()) return false;
  const std::optional<BlasProduct> product = BlasProduct::of(gemm, stream.options().tf32);
  if (!product) return false;
  const Activation fusable = FusedGemm::has(gemm.activation, *product) ? gemm.activation : Activation::kNone;
  const bool worth_fusing = gemm.bias != nullptr ? product->swapped : fusable != Activation::kNone;
  // A pass of its own would see a half type's rounded sums, so our kernel steps in if cuBLASLt has no algorithm.
  const bool must_fuse = is_half(gemm.output) && fusable == Activation::kGeluTanh;
  const bool fused = worth_fusing && stream.fused_gemm().run(stream, *product, gemm.bias, fusable);
  if (!fused && (must_fuse || !try_unfused(stream, *product, gemm))) return false;
  if (gemm.activation != (fused ? fusable : Activation::kNone)) apply_activation(stream, *product, gemm);
  return true;
}

}  // namespace

void execute(CudaStream& stream, const Gemm& gemm) {
  if (!try_cublas(stream, gemm)) builtin_gemm(stream, gemm);
}

}  // namespace devmat::cuda
