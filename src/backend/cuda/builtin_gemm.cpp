#include "backend/cuda/execute.hpp"
#include "backend/cuda/kernels/gemm.hpp"

namespace devmat::cuda {
namespace {

const char* kernel_name(DType input, bool large) {
  switch (input) {
#define DEVMAT_X(id, T, name, ...) \
  case DType::id: return large ? "gemm_large_" #name : "gemm_small_" #name;
    DEVMAT_FLOAT_DTYPES(DEVMAT_X)
#undef DEVMAT_X
    default: __builtin_unreachable();
  }
}

}  // namespace

void builtin_gemm(CudaStream& stream, const Gemm& gemm) {
  // A large tile reads a quarter as much for each result. It pays if it is mostly full, and most of the card gets one.
  const bool large = std::min(gemm.m, gemm.n) > kLargeGemmTile.size / 2 &&
                     2 * kLargeGemmTile.count(gemm) > stream.context().info().multiprocessors;
  const GemmTile tile = large ? kLargeGemmTile : kSmallGemmTile;
  stream.launch(kernel_name(gemm.input, large), stream.blocks_for(tile.count(gemm), 1), tile.threads(), gemm);
}

}  // namespace devmat::cuda
