#pragma once

#include "backend/cuda/kernels/prelude.cuh"

namespace devmat::cuda {

// A grid-stride loop over a one-dimensional grid: for (i = thread_index(); i < size; i += thread_count()).
DEVMAT_DEVICE int64_t thread_index() { return int64_t{blockIdx.x} * blockDim.x + threadIdx.x; }
DEVMAT_DEVICE int64_t thread_count() { return int64_t{gridDim.x} * blockDim.x; }

// N elements that move in one access, of at most 16 bytes. The address must be aligned to all of them.
template <class T, int N>
struct alignas(sizeof(T) * N < 16 ? sizeof(T) * N : 16) Vector {
  T values[N];
};

// Calls f(T{}) with a type of 1, 2, 4, 8 or 16 bytes.
template <class F>
DEVMAT_DEVICE void visit_item_size(int32_t item_size, F&& f) {
  switch (item_size) {
    case 1: return f(uint8_t{});
    case 2: return f(uint16_t{});
    case 4: return f(uint32_t{});
    case 8: return f(uint64_t{});
    default: return f(Vector<uint64_t, 2>{});
  }
}

}  // namespace devmat::cuda
