#include "backend/vulkan/ops/launch.hpp"

namespace devmat::vulkan {

size_t scratch_bytes(Card& /*card*/, const Scan& scan) {
  const int64_t chunks = divide_up(scan.length, chunk_length(scan.length));
  return chunks > 1 ? chunks * scan.lines.size() * kTotalBytes : 0;
}

void execute(const Job& job, const Scan& scan) {
  const int64_t chunk = chunk_length(scan.length);
  const int64_t items = divide_up(scan.length, chunk) * scan.lines.size();
  const int64_t cost = 16 * std::min(chunk, scan.length);
  const std::array sizes = {item_size(scan.result_dtype), item_size(scan.dtype)};
  Launch launch(job, "scan", variant_for(scan.dtype), scan.dtype);
  launch.loop(scan.lines, sizes)
      .add(scan.length, scan.strides[0] * sizes[0], scan.strides[1] * sizes[1], scan.result_dtype, scan.dtype, chunk,
           job.resources.scratch.data());
  if (scan.length > chunk) Launch(launch).add(true).run_each(items, cost);
  launch.add(false).run_each(items, cost);
}

}  // namespace devmat::vulkan
