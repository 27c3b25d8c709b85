#include "backend/cuda/kernels/write_rows.hpp"

#include "backend/cuda/ops/launch.hpp"

namespace devmat::cuda {

size_t scratch_bytes(Card& /*card*/, const WriteRows& write) {
  return write.count > 1 ? write.rows * sizeof(int64_t) : 0;
}

void execute(CudaStream& stream, const WriteRows& write) {
  WriteRowsLaunch launch{write, nullptr, stream.fault(), false};
  if (write.count > 1) {
    launch.winners = reinterpret_cast<int64_t*>(stream.scratch().data());
    for (const bool clearing : {true, false}) {
      launch.clearing = clearing;
      launch_over(stream, "find_last_writes", write.count, launch);
    }
  }
  launch_over(stream, "write_rows", write.count * write.row.size(), launch);
}

size_t scratch_bytes(Card& /*card*/, const AddRows& add) {
  const int64_t chunks = divide_up(add.write.count, AddRowsLaunch::kChunk);
  return chunks > 1 ? chunks * add.write.row.size() * sizeof(double) : 0;
}

void execute(CudaStream& stream, const AddRows& add) {
  const int64_t chunks = divide_up(add.write.count, AddRowsLaunch::kChunk);
  const int64_t size = add.write.row.size();
  void* partial_sums = chunks > 1 ? stream.scratch().data() : nullptr;
  if (chunks > 1)
    launch_over(stream, "add_rows", chunks * size, AddRowsLaunch{add, partial_sums, stream.fault(), true});
  launch_over(stream, "add_rows", add.write.count * size, AddRowsLaunch{add, partial_sums, stream.fault(), false});
}

}  // namespace devmat::cuda
