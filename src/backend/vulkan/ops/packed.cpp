#include "backend/vulkan/ops/launch.hpp"

namespace devmat::vulkan {

void execute(const Job& job, const Quantize& quantize) {
  const PackedMatrix& to = quantize.to;
  const int64_t blocks = to.rows * to.columns / block_weights(to.format);
  Launch(job, "quantize", Variant::kFloat32, to.format)
      .add(to.data, quantize.from, blocks, to.columns)
      .fault(job, Fault::kWeight)
      .run_over(blocks, 256);
}

void execute(const Job& job, const Dequantize& dequantize) {
  const PackedMatrix& from = dequantize.from;
  const int64_t quads = from.rows * from.columns / 4;
  Launch(job, "dequantize", Variant::kFloat32, from.format).add(dequantize.to, from.data, quads).run_over(quads, 32);
}

}  // namespace devmat::vulkan
