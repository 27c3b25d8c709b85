// Finishes a product from its sums: those of cuBLAS, or the parts of a split along K.
#include "backend/cuda/kernels/gemm_finish.cuh"
#include "backend/cuda/kernels/groups.cuh"

namespace devmat::cuda {
namespace {

template <class T>
DEVMAT_DEVICE void finish_groups(const EpilogueLaunch& launch) {
  const Gemm& gemm = launch.gemm;
  const Loop<3>& loop = launch.loop;
  const int shift = launch.lanes > 1 ? 5 : 0;
  const int lane = static_cast<int>(threadIdx.x) & (launch.lanes - 1);
  const int64_t groups = group_count(loop);
  for (int64_t index = thread_index() >> shift; index < groups; index += thread_count() >> shift) {
    const Group<3> group(loop, index);
    Vector<T, kGroup> sums = {};
    DEVMAT_UNROLL_BY_4
    for (int64_t part = lane; part < launch.parts; part += launch.lanes) {
      Place place = place_of(loop, group, 1);
      place.offset += part * launch.part_stride;
      const auto more = load_items<T>(place);
      DEVMAT_UNROLL
      for (int i = 0; i < kGroup; ++i) sums.values[i] += more.values[i];
    }
    DEVMAT_NO_UNROLL
    for (int mask = launch.lanes / 2; mask > 0; mask /= 2) {
      DEVMAT_UNROLL
      for (T& sum : sums.values) sum += shuffle_xor(sum, mask);
    }
    if (lane != 0) continue;
    const Place c = place_of(loop, group, 0);
    const auto old = gemm.beta != 0 ? load_group<T>(c, gemm.output) : Vector<T, kGroup>{};
    const auto bias = gemm.bias != nullptr ? load_group<T>(place_of(loop, group, 2), gemm.output) : Vector<T, kGroup>{};
    DEVMAT_UNROLL
    for (int i = 0; i < kGroup; ++i) sums.values[i] = gemm_result(gemm, sums.values[i], old.values[i], bias.values[i]);
    store_group(c, gemm.output, sums);
  }
}

}  // namespace

#define DEVMAT_X(T, name) \
  DEVMAT_KERNEL(epilogue_##name, kOperationThreads, EpilogueLaunch, launch) { finish_groups<T>(launch); }
DEVMAT_FLOAT_WORK_TYPES(DEVMAT_X)
#undef DEVMAT_X

}  // namespace devmat::cuda
