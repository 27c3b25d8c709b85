#include "backend/vulkan/ops/launch.hpp"

namespace devmat::vulkan {

bool runs(const Compress& compress) { return compress.ranks != nullptr; }

void execute(const Job& job, const Compress& compress) {
  Launch(job, "compress", Variant::kInteger, compress.item_size)
      .loop(compress.places, {1, compress.item_size})
      .loop(compress.row, {compress.item_size, compress.item_size})
      .add(compress.rows, compress.ranks)
      .run_over(compress.places.size() * compress.row.size());
}

}  // namespace devmat::vulkan
