#include "backend/vulkan/ops/launch.hpp"

namespace devmat::vulkan {

void execute(const Job& job, const Copy& copy) {
  const Loop<2>& loop = copy.loop;
  if (loop.ndim == 1 && loop.strides[0][0] == 1 && loop.strides[1][0] == 1) {
    return job.card.queue().copy(job.card.on_device(loop.data[0]), job.card.on_device(loop.data[1]),
                                 loop.size() * copy.item_size);
  }
  Launch(job, "copy", Variant::kInteger, copy.item_size)
      .loop(loop, {copy.item_size, copy.item_size})
      .run_over(loop.size());
}

}  // namespace devmat::vulkan
