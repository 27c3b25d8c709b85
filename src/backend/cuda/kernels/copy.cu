#include "backend/cuda/kernels/copy.hpp"
#include "backend/cuda/kernels/grid.cuh"

namespace devmat::cuda {
namespace {

// All of a thread's loads are issued before its first store, so that they are in flight together.
template <class T>
DEVMAT_DEVICE void copy_items(const Loop<2>& loop) {
  const int64_t size = loop.size();
  const int64_t step = thread_count();
  for (int64_t first = thread_index(); first < size; first += kCopyItemsPerThread * step) {
    T values[kCopyItemsPerThread] = {};
    int64_t targets[kCopyItemsPerThread] = {};
    DEVMAT_UNROLL
    for (int i = 0; i < kCopyItemsPerThread; ++i) {
      if (first + i * step >= size) continue;
      int64_t offsets[2];
      loop.locate(first + i * step, offsets);
      targets[i] = offsets[0];
      values[i] = static_cast<const T*>(loop.data[1])[offsets[1]];
    }
    DEVMAT_UNROLL
    for (int i = 0; i < kCopyItemsPerThread; ++i) {
      if (first + i * step < size) static_cast<T*>(loop.data[0])[targets[i]] = values[i];
    }
  }
}

// A tile is read down its columns and written along its rows, so that both sides are coalesced. The extra column
// spreads a column over all banks.
template <class T>
DEVMAT_DEVICE void copy_tiles(const TiledCopy& copy, void* memory) {
  auto& tile = *static_cast<T(*)[kCopyTile][kCopyTile + 1]>(memory);
  constexpr int kStep = kCopyThreads / kCopyTile;
  const int fast = static_cast<int>(threadIdx.x) % kCopyTile;
  const int slow = static_cast<int>(threadIdx.x) / kCopyTile;
  const int64_t tiles = copy.tiles();
  for (int64_t index = blockIdx.x; index < tiles; index += gridDim.x) {
    const int64_t column = index % copy.column_tiles() * kCopyTile;
    const int64_t row = index / copy.column_tiles() % copy.row_tiles() * kCopyTile;
    int64_t offsets[2];
    copy.matrices.locate(index / copy.column_tiles() / copy.row_tiles(), offsets);
    const auto at = [&](int operand, int i, int j) {
      return static_cast<T*>(copy.matrices.data[operand]) + offsets[operand] + (row + i) * copy.row_strides[operand] +
             (column + j) * copy.column_strides[operand];
    };
    DEVMAT_UNROLL
    for (int j = 0; j < kCopyTile; j += kStep) {
      if (row + fast < copy.rows && column + slow + j < copy.columns) tile[fast][slow + j] = *at(1, fast, slow + j);
    }
    block_barrier();
    DEVMAT_UNROLL
    for (int i = 0; i < kCopyTile; i += kStep) {
      if (row + slow + i < copy.rows && column + fast < copy.columns) *at(0, slow + i, fast) = tile[slow + i][fast];
    }
    block_barrier();
  }
}

}  // namespace

// The items may be of 16 bytes: the host joins neighbours where it can.
DEVMAT_KERNEL(copy_strided, kCopyThreads, Copy, copy) {
  visit_item_size(copy.item_size, [&](auto item) { copy_items<decltype(item)>(copy.loop); });
}

DEVMAT_KERNEL(copy_tiled, kCopyThreads, TiledCopy, copy) {
  DEVMAT_SHARED(memory, uint64_t[kCopyTile][kCopyTile + 1]);
  visit_item_size(copy.item_size, [&](auto item) {
    if constexpr (sizeof(item) <= sizeof(uint64_t)) copy_tiles<decltype(item)>(copy, memory);
  });
}

}  // namespace devmat::cuda
