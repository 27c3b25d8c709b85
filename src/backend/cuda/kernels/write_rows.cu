#include "backend/cuda/kernels/groups.cuh"
#include "backend/cuda/kernels/write_rows.hpp"

namespace devmat::cuda {

DEVMAT_KERNEL(find_last_writes, kOperationThreads, WriteRowsLaunch, launch) {
  const WriteRows& write = launch.write;
  for (int64_t i = thread_index(); i < write.count; i += thread_count()) {
    const int64_t index = write.index_at(i);
    if (!write.in_range(index)) continue;
    if (launch.clearing) {
      launch.winners[write.row_of(index)] = 0;
    } else {
      atomic_max(launch.winners + write.row_of(index), i);
    }
  }
}

DEVMAT_KERNEL(write_rows, kOperationThreads, WriteRowsLaunch, launch) {
  const WriteRows& write = launch.write;
  const int64_t size = write.row.size();
  for (int64_t element = thread_index(); element < write.count * size; element += thread_count()) {
    const int64_t i = element / size;
    const int64_t index = write.index_at(i);
    if (!write.in_range(index)) {
      if (element == i * size) note_fault(launch.fault, Fault::kRowWrite, index, write.rows);
      continue;
    }
    const int64_t row = write.row_of(index);
    if (launch.winners != nullptr && launch.winners[row] != i) continue;
    int64_t at[2];
    write.row.locate(element - i * size, at);
    visit_word(write.item_size, [&](auto word) {
      using T = decltype(word);
      static_cast<T*>(write.row.data[0])[row * write.target_stride + at[0]] =
          static_cast<const T*>(write.row.data[1])[i * write.value_stride + at[1]];
    });
  }
}

}  // namespace devmat::cuda
