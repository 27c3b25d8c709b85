#include "backend/cuda/kernels/packed.hpp"

#include "backend/cuda/ops/launch.hpp"
#include "core/math/blocks.hpp"

namespace devmat::cuda {
namespace {

const char* gemv_kernel(WeightFormat format) {
  switch (format) {
#define DEVMAT_X(id, name, ...) \
  case WeightFormat::id: return "packed_gemv_" #name;
    DEVMAT_BLOCK_FORMATS(DEVMAT_X)
#undef DEVMAT_X
    case WeightFormat::kFloat16: return "packed_gemv_float16";
    default: return "packed_gemv_bfloat16";
  }
}

}  // namespace

// More rows are worth turning the weight into floats, for cuBLAS.
bool runs(Card&, const PackedGemm& product) { return product.m <= kMostPackedRows; }

void execute(CudaStream& stream, const PackedGemm& product) {
  stream.launch(gemv_kernel(product.b.format), stream.blocks_for(product.b.rows, kPackedGemvThreads / 32),
                kPackedGemvThreads, product);
}

void execute(CudaStream& stream, const Quantize& quantize) {
  const PackedMatrix& to = quantize.to;
  launch_over(stream, "quantize_blocks", to.rows * to.columns / block_weights(to.format),
              QuantizeLaunch{quantize, stream.fault()});
}

void execute(CudaStream& stream, const Dequantize& dequantize) {
  launch_over(stream, "dequantize_runs", dequantize.from.rows * dequantize.from.columns / kRunWeights, dequantize);
}

}  // namespace devmat::cuda
