#include "backend/cuda/kernels/copy.hpp"

#include "backend/cuda/execute.hpp"

namespace devmat::cuda {

void execute(CudaStream& stream, const Copy& copy) {
  const int64_t blocks = stream.blocks_for(copy.loop.size(), kCopyThreads * kCopyItemsPerThread);
  stream.launch("copy_strided", blocks, kCopyThreads, copy);
}

}  // namespace devmat::cuda
