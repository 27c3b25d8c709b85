#include "backend/cuda/execute.hpp"
#include "backend/cuda/kernels/gemm.hpp"

namespace devmat::cuda {

void builtin_gemm(CudaStream& stream, const Gemm& gemm) {
  const std::string kernel = std::string("gemm_small_") + to_string(gemm.input);
  stream.launch(kernel.c_str(), stream.blocks_for(kSmallGemmTile.count(gemm), 1), kSmallGemmTile.threads(), gemm);
}

}  // namespace devmat::cuda
