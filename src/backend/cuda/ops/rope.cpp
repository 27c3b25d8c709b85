#include "backend/cuda/ops/launch.hpp"

namespace devmat::cuda {

void execute(CudaStream& stream, const Rope& rope) {
  launch_over(stream, "rope_pairs", rope.positions.size() * rope.pairs, rope);
}

}  // namespace devmat::cuda
