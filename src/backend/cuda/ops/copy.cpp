#include "backend/cuda/kernels/copy.hpp"

#include <cstdlib>
#include <optional>

#include "backend/cuda/ops/execute.hpp"
#include "backend/cuda/ops/widen.hpp"

namespace devmat::cuda {
namespace {

// The copy as a batch of transposes, if the source is densest along another dimension than the destination is, and
// tiles would be reasonably full.
std::optional<TiledCopy> as_transposes(const Copy& copy) {
  const Loop<2>& loop = copy.loop;
  const int32_t inner = loop.ndim - 1;
  int32_t densest = inner;
  for (int32_t d = 0; d < inner; ++d) {
    const int64_t stride = std::abs(loop.strides[1][d]);
    if (stride != 0 && stride < std::abs(loop.strides[1][densest])) densest = d;
  }
  if (densest == inner || std::min(loop.shape[densest], loop.shape[inner]) < kCopyTile / 4) return std::nullopt;

  TiledCopy tiled{loop,
                  copy.item_size,
                  loop.shape[densest],
                  loop.shape[inner],
                  {loop.strides[0][densest], loop.strides[1][densest]},
                  {loop.strides[0][inner], loop.strides[1][inner]}};
  tiled.matrices.ndim = inner;
  tiled.matrices.shape[densest] = 1;
  return tiled;
}

}  // namespace

void execute(CudaStream& stream, const Copy& copy) {
  const Loop<2>& loop = copy.loop;
  if (loop.ndim == 1 && loop.strides[0][0] == 1 && loop.strides[1][0] == 1) {
    DEVMAT_CU(stream.context(), cuMemcpyDtoDAsync_v2, device_pointer(loop.data[0]), device_pointer(loop.data[1]),
              loop.shape[0] * copy.item_size, stream.handle());
  } else if (const auto tiled = as_transposes(copy)) {
    stream.launch("copy_tiled", stream.blocks_for(tiled->tiles(), 1), kCopyThreads, *tiled);
  } else {
    Copy wide = copy;
    wide.item_size = widen_items(wide.loop, copy.item_size);
    const int64_t blocks = stream.blocks_for(wide.loop.size(), kCopyThreads * kCopyItemsPerThread);
    stream.launch("copy_strided", blocks, kCopyThreads, wide);
  }
}

}  // namespace devmat::cuda
