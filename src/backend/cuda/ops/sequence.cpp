#include "backend/cuda/ops/launch.hpp"

namespace devmat::cuda {

void execute(CudaStream& stream, const Arange& arange) { launch_over(stream, "arange_items", arange.size, arange); }

void execute(CudaStream& stream, const Random& random) {
  launch_over(stream, "random_items", random.counters(), random);
}

}  // namespace devmat::cuda
