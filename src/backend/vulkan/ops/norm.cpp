#include "backend/vulkan/ops/teams.hpp"

namespace devmat::vulkan {

size_t scratch_bytes(Card& /*card*/, const LayerNorm& norm) { return shares_bytes(norm.rows, norm.width); }

size_t scratch_bytes(Card& /*card*/, const LayerNormBackward& norm) { return shares_bytes(norm.rows, norm.width); }

size_t scratch_bytes(Card& /*card*/, const RmsNorm& norm) { return shares_bytes(norm.rows, norm.width); }

void execute(const Job& job, const LayerNorm& norm) {
  Launch launch(job, "norm", variant_for(norm.dtype), norm.dtype, false, true);
  launch.add(norm.output, nullptr, nullptr, norm.input, norm.weight, norm.bias, norm.epsilon);
  run_rows(job, launch, norm.rows, norm.width, 3);
}

void execute(const Job& job, const LayerNormBackward& norm) {
  Launch launch(job, "norm", variant_for(norm.dtype), norm.dtype, true, true);
  launch.add(norm.input_gradient, norm.weight_terms, norm.upstream, norm.input, norm.weight, nullptr, norm.epsilon);
  run_rows(job, launch, norm.rows, norm.width, 5);
}

void execute(const Job& job, const RmsNorm& norm) {
  Launch launch(job, "norm", variant_for(norm.dtype), norm.dtype, false, false);
  launch.add(norm.output, nullptr, nullptr, norm.input, norm.weight, nullptr, norm.epsilon);
  run_rows(job, launch, norm.rows, norm.width, 2);
}

}  // namespace devmat::vulkan
