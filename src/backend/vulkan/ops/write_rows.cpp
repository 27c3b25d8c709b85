#include "backend/vulkan/ops/launch.hpp"

namespace devmat::vulkan {
namespace {

Launch describe(const Job& job, Launch launch, const WriteRows& write) {
  return launch.loop(write.row, {write.item_size, write.item_size})
      .add(write.indices, write.count, write.rows, write.target_stride * write.item_size,
           write.value_stride * write.item_size, write.index_dtype)
      .fault(job, Fault::kRowWrite);
}

int64_t chunks_of(const AddRows& add) { return divide_up(add.write.count, chunk_length(add.write.count)); }

}  // namespace

size_t scratch_bytes(Card& /*card*/, const WriteRows& write) {
  return write.count > 1 ? write.rows * sizeof(uint32_t) : 0;
}

void execute(const Job& job, const WriteRows& write) {
  constexpr int kWrite = 2;
  for (int pass = write.count > 1 ? 0 : kWrite; pass <= kWrite; ++pass) {
    describe(job, Launch(job, "write_rows", Variant::kInteger, write.item_size), write)
        .add(job.resources.scratch.data(), pass)
        .run_over(write.count * (pass == kWrite ? write.row.size() : 1));
  }
}

bool runs(const AddRows& add) { return add.order != nullptr; }

size_t scratch_bytes(Card& /*card*/, const AddRows& add) {
  return chunks_of(add) > 1 ? chunks_of(add) * add.write.row.size() * kTotalBytes : 0;
}

void execute(const Job& job, const AddRows& add) {
  const int64_t chunk = chunk_length(add.write.count);
  Launch launch = describe(job, Launch(job, "add_rows", variant_for(add.dtype), add.dtype), add.write);
  launch.add(add.dtype, add.order, add.sorted_rows, chunk, job.resources.scratch.data());
  if (chunks_of(add) > 1) Launch(launch).add(true).run_each(chunks_of(add) * add.write.row.size(), 16 * chunk);
  launch.add(false).run_each(add.write.count * add.write.row.size(), 64);
}

}  // namespace devmat::vulkan
