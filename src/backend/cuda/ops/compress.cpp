#include "backend/cuda/ops/launch.hpp"

namespace devmat::cuda {

void execute(CudaStream& stream, const Compress& compress) {
  launch_over(stream, "compress_rows", compress.places.size() * compress.row.size(), compress);
}

}  // namespace devmat::cuda
