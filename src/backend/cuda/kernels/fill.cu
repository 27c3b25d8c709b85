#include "backend/cuda/kernels/copy.hpp"
#include "backend/cuda/kernels/grid.cuh"

namespace devmat::cuda {

// The items may be of 16 bytes, which hold `bits` twice.
DEVMAT_KERNEL(fill_strided, kCopyThreads, Fill, fill) {
  visit_item_size(fill.item_size, [&](auto item) {
    using T = decltype(item);
    if constexpr (sizeof(T) <= sizeof(fill.bits)) {
      item = static_cast<T>(fill.bits);
    } else {
      item = {{fill.bits, fill.bits}};
    }
    const int64_t size = fill.loop.size();
    for (int64_t i = thread_index(); i < size; i += thread_count()) {
      int64_t offset[1];
      fill.loop.locate(i, offset);
      static_cast<T*>(fill.loop.data[0])[offset[0]] = item;
    }
  });
}

}  // namespace devmat::cuda
