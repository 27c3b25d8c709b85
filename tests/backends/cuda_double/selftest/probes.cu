// Right and wrong kernels for the double's own tests. They are not in the library.
#include "backend/cuda/kernels/grid.cuh"
#include "selftest/probes.hpp"

namespace devmat::cuda {

// data[0] = the sum of all thread numbers. It needs a barrier, and has one if `value` is not 0.
DEVMAT_KERNEL(probe_sum, 128, Probe, probe) {
  DEVMAT_SHARED(warp_sums, int32_t[4]);
  auto sum = static_cast<int32_t>(threadIdx.x);
  for (int distance = kWarpSize / 2; distance > 0; distance /= 2) sum += shuffle_down(sum, distance);
  if (threadIdx.x % kWarpSize == 0) warp_sums[threadIdx.x / kWarpSize] = sum;
  if (probe.value != 0) block_barrier();
  if (threadIdx.x == 127) probe.data[0] = warp_sums[0] + warp_sums[1] + warp_sums[2] + warp_sums[3];
}

// Only the first `value` threads reach the barrier.
DEVMAT_KERNEL(probe_divergent, 128, Probe, probe) {
  if (threadIdx.x < probe.value) block_barrier();
}

// Writes 16 bytes at data + value.
DEVMAT_KERNEL(probe_write, 1, Probe, probe) {
  *reinterpret_cast<Vector<int32_t, 4>*>(probe.data + probe.value) = {{1, 2, 3, 4}};
}

}  // namespace devmat::cuda
