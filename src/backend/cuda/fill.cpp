#include "backend/cuda/execute.hpp"
#include "backend/cuda/kernels/copy.hpp"

namespace devmat::cuda {

void execute(CudaStream& stream, const Fill& fill) {
  stream.launch("fill_strided", stream.blocks_for(fill.loop.size(), kCopyThreads), kCopyThreads, fill);
}

}  // namespace devmat::cuda
