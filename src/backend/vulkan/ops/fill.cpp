#include "backend/vulkan/ops/launch.hpp"

namespace devmat::vulkan {

void execute(const Job& job, const Fill& fill) {
  Launch(job, "fill", Variant::kInteger, fill.item_size)
      .loop(fill.loop, {fill.item_size})
      .add(fill.bits)
      .run_over(fill.loop.size());
}

}  // namespace devmat::vulkan
