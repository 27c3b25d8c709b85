#include "backend/vulkan/ops/execute.hpp"

namespace devmat::vulkan {

void execute(const Job& job, const Transfer& transfer) {
  const auto locate = [&](const void* data, const Backend* gpu) {
    return gpu != nullptr ? job.card.on_device(data) : job.card.on_host(data);
  };
  job.card.queue().copy(locate(transfer.to, transfer.to_gpu), locate(transfer.from, transfer.from_gpu), transfer.bytes);
}

}  // namespace devmat::vulkan
