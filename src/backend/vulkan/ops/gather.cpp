#include "backend/vulkan/ops/launch.hpp"

namespace devmat::vulkan {

void execute(const Job& job, const Gather& gather) {
  Launch(job, "gather", Variant::kInteger, gather.item_size)
      .loop(gather.loop, {gather.item_size, gather.item_size, item_size(gather.index_dtype)})
      .add(gather.rows, gather.row_stride * gather.item_size, gather.index_dtype)
      .fault(job, Fault::kIndex)
      .run_over(gather.loop.size());
}

}  // namespace devmat::vulkan
