// Everything that a kernel needs from CUDA, besides threadIdx, blockIdx, blockDim, gridDim and <math.h>. Kernels use
// nothing else, so that replacing this file (tests/backends/cuda_double/prelude.hpp) lets the same source run on the
// host.
//
// All .cu files of this folder are compiled as one, so their names must differ, even in unnamed namespaces.
#ifndef DEVMAT_KERNEL_PRELUDE
#define DEVMAT_KERNEL_PRELUDE

#include <cstdint>
#include <type_traits>

#define DEVMAT_DEVICE __device__ __forceinline__
#define DEVMAT_DEVICE_NOINLINE __device__ __noinline__
#define DEVMAT_UNROLL _Pragma("unroll")
#define DEVMAT_UNROLL_BY_4 _Pragma("unroll 4")
#define DEVMAT_NO_UNROLL _Pragma("unroll 1")

// Starts the definition of a kernel, which takes one plain struct and runs in blocks of at most `max_threads`. Each
// pointer in the struct must point into its allocation, not just past it; pointers are never stored in device memory.
#define DEVMAT_KERNEL(name, max_threads, Argument, argument) \
  extern "C" __global__ void __launch_bounds__(max_threads) name(const __grid_constant__ Argument argument)

// The same, with all the registers that still let `blocks` of them share a multiprocessor. Left to itself, ptxas spills
// a few values to fit one block more.
#define DEVMAT_RESIDENT_KERNEL(name, max_threads, blocks, Argument, argument) \
  extern "C" __global__ void __launch_bounds__(max_threads, blocks) name(const __grid_constant__ Argument argument)

// Declares a variable that a block shares: DEVMAT_SHARED(tile, float[32][33]).
#define DEVMAT_SHARED(name, ...) __shared__ std::type_identity_t<__VA_ARGS__> name

namespace devmat::cuda {

inline constexpr int kWarpSize = 32;

// Every thread of the block must reach the same call.
DEVMAT_DEVICE void block_barrier() { __syncthreads(); }

// Another lane's `value`, of an arithmetic type. All 32 lanes of the warp must call.
template <class T>
DEVMAT_DEVICE T shuffle_xor(T value, int mask) {
  return static_cast<T>(__shfl_xor_sync(~0U, value, mask));
}

// A lane with none that far above it keeps its own value.
template <class T>
DEVMAT_DEVICE T shuffle_down(T value, int distance) {
  return static_cast<T>(__shfl_down_sync(~0U, value, distance));
}

template <class T>
DEVMAT_DEVICE T shuffle_from(T value, int lane) {
  return static_cast<T>(__shfl_sync(~0U, value, lane));
}

// Bit i is lane i's vote.
DEVMAT_DEVICE uint32_t ballot(bool vote) { return __ballot_sync(~0U, vote); }

// Of a number that is not 0.
DEVMAT_DEVICE int lowest_bit(uint32_t bits) { return __ffs(static_cast<int>(bits)) - 1; }

// Gives the old value. T is int32_t, uint32_t, unsigned long long, float or double.
template <class T>
DEVMAT_DEVICE T atomic_add(T* address, T value) {
  return atomicAdd(address, value);
}

DEVMAT_DEVICE void atomic_max(int64_t* address, int64_t value) {
  atomicMax(reinterpret_cast<long long*>(address), static_cast<long long>(value));
}

}  // namespace devmat::cuda

#endif
