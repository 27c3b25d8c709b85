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

DEVMAT_KERNEL(add_rows, kOperationThreads, AddRowsLaunch, launch) {
  constexpr int64_t kChunk = AddRowsLaunch::kChunk;
  const AddRows& add = launch.add;
  const int64_t count = add.write.count;
  const int64_t size = add.write.row.size();
  const int64_t step = launch.summing ? kChunk : 1;
  for (int64_t i = thread_index(); i / size * step < count; i += thread_count()) {
    const int64_t place = i / size * step;
    const int64_t element = i % size;
    if (!launch.summing && element == 0 && !add.write.in_range(add.write.index_at(place))) {
      note_fault(launch.fault, Fault::kRowWrite, add.write.index_at(place), add.write.rows);
    }
    if (add.starts_a_row(place) == launch.summing) continue;
    int64_t at[2];
    add.write.row.locate(element, at);
    const int64_t end = (place / kChunk + 1) * kChunk;
    visit_dtype(add.dtype, [&](auto item) {
      using T = decltype(item);
      auto* partial_sums = static_cast<AddRows::Sum<T>*>(launch.partial_sums);
      auto sum = add.sum_run<T>(place, end < count ? end : count, at[1]);
      if (launch.summing) {
        partial_sums[i] = sum;
        return;
      }
      for (int64_t next = end; next < count && add.sorted_rows[next] == add.sorted_rows[place]; next += kChunk) {
        sum += partial_sums[next / kChunk * size + element];
      }
      add.add_to_target<T>(place, at[0], sum);
    });
  }
}

}  // namespace devmat::cuda
