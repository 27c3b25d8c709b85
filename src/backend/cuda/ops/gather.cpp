#include "backend/cuda/ops/launch.hpp"

namespace devmat::cuda {
namespace {

// Makes each two neighbours in a row one item, if every such pair is aligned.
bool join_pairs(Gather& gather) {
  Loop<3>& loop = gather.loop;
  const int32_t inner = loop.ndim - 1;
  if (gather.item_size == 16 || loop.strides[2][inner] != 0) return false;
  int64_t counts = loop.shape[inner] | gather.row_stride;
  for (int i = 0; i < 2; ++i) {
    if (loop.strides[i][inner] != 1) return false;
    counts |= static_cast<int64_t>(reinterpret_cast<uintptr_t>(loop.data[i]) / gather.item_size);
    for (int32_t d = 0; d < inner; ++d) counts |= loop.strides[i][d];
  }
  if (counts % 2 != 0) return false;
  for (int32_t d = 0; d < inner; ++d) {
    loop.strides[0][d] /= 2;
    loop.strides[1][d] /= 2;
  }
  loop.shape[inner] /= 2;
  gather.row_stride /= 2;
  gather.item_size *= 2;
  return true;
}

}  // namespace

void execute(CudaStream& stream, const Gather& gather) {
  GatherLaunch launch{gather, stream.fault()};
  while (join_pairs(launch.gather)) {
  }
  launch_over(stream, "gather_items", launch.gather.loop.size(), launch);
}

}  // namespace devmat::cuda
