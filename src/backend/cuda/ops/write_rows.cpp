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

}  // namespace devmat::cuda
