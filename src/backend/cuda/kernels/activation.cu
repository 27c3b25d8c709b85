#include "backend/cuda/kernels/activation.hpp"
#include "backend/cuda/kernels/grid.cuh"

namespace devmat::cuda {
namespace {

template <class T, int N>
DEVMAT_DEVICE void activate_items(const Activate& work) {
  const int64_t size = work.loop.size();
  for (int64_t i = thread_index(); i < size; i += thread_count()) {
    int64_t offset[1];
    work.loop.locate(i, offset);
    Vector<T, N>& item = static_cast<Vector<T, N>*>(work.loop.data[0])[offset[0]];
    Vector<T, N> result = item;
    DEVMAT_UNROLL
    for (int j = 0; j < N; ++j) {
      result.values[j] = static_cast<T>(activate(work.activation, static_cast<Compute<T>>(result.values[j])));
    }
    item = result;
  }
}

}  // namespace

// An item is one element, or 16 bytes.
DEVMAT_KERNEL(activate_in_place, kActivateThreads, Activate, work) {
  visit_float_dtype(work.dtype, [&](auto element) {
    using T = decltype(element);
    return work.item_size == 16 ? activate_items<T, 16 / sizeof(T)>(work) : activate_items<T, 1>(work);
  });
}

}  // namespace devmat::cuda
