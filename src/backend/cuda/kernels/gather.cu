#include "backend/cuda/kernels/groups.cuh"

namespace devmat::cuda {

DEVMAT_KERNEL(gather_items, kOperationThreads, GatherLaunch, launch) {
  const Gather& gather = launch.gather;
  const int64_t size = gather.loop.size();
  for (int64_t i = thread_index(); i < size; i += thread_count()) {
    int64_t at[3];
    gather.loop.locate(i, at);
    const int64_t index = gather.index_at(at[2]);
    if (!gather.in_range(index)) {
      if (at[1] == 0) note_fault(launch.fault, Fault::kIndex, index, gather.rows);  // once a row: it crosses the bus
      continue;
    }
    visit_item_size(gather.item_size, [&](auto item) {
      using T = decltype(item);
      static_cast<T*>(gather.loop.data[0])[at[0]] =
          static_cast<const T*>(gather.loop.data[1])[gather.row_offset(index) + at[1]];
    });
  }
}

}  // namespace devmat::cuda
