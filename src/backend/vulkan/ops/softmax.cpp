#include "backend/vulkan/ops/teams.hpp"

namespace devmat::vulkan {

size_t scratch_bytes(Card& /*card*/, const Softmax& softmax) {
  return shares_bytes(softmax.rows.size(), softmax.length);
}

void execute(const Job& job, const Softmax& softmax) {
  Launch launch(job, "softmax", variant_for(softmax.dtype), softmax.dtype, softmax.log);
  launch.loop(softmax.rows, {item_size(softmax.dtype), item_size(softmax.dtype)});
  run_rows(job, launch, softmax.rows.size(), softmax.length, 2);
}

}  // namespace devmat::vulkan
