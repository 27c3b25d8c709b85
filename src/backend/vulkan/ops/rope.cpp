#include <numbers>

#include "backend/vulkan/ops/launch.hpp"

namespace devmat::vulkan {

void execute(const Job& job, const Rope& rope) {
  const int32_t size = item_size(rope.dtype);
  Launch launch(job, "rope", variant_for(rope.dtype), rope.dtype);
  launch.loop(rope.positions, {size, size, item_size(rope.position_dtype)})
      .loop(rope.heads, {size, size})
      .add(rope.factors, rope.pairs, rope.position_dtype, rope.interleaved);
  const long double ratio = std::pow(static_cast<long double>(rope.base), -1.0L / rope.pairs);
  for (const long double x : {ratio, std::numbers::inv_pi_v<long double> / 2}) {
    const double high = rope.dtype == DType::kFloat64 ? static_cast<double>(x) : static_cast<float>(x);
    launch.add(high, static_cast<double>(x - high));
  }
  launch.run_over(rope.positions.size() * rope.heads.size() * rope.pairs, 256);
}

}  // namespace devmat::vulkan
