// Takes the place of src/backend/cuda/kernels/prelude.cuh, which documents these names, when the kernels are compiled
// for the host. It is included first, and claims that file's guard.
#ifndef DEVMAT_KERNEL_PRELUDE
#define DEVMAT_KERNEL_PRELUDE

#include <math.h>

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "driver/threads/threads.hpp"

#define DEVMAT_DEVICE inline
#define DEVMAT_DEVICE_NOINLINE [[gnu::noinline]]
#define DEVMAT_UNROLL
#define DEVMAT_UNROLL_BY_4
#define DEVMAT_NO_UNROLL

#define DEVMAT_KERNEL(name, max_threads, Argument, argument)                                                        \
  static void name(const Argument& argument);                                                                       \
  static_assert(std::is_trivially_copyable_v<Argument>);                                                            \
  static_assert(sizeof(Argument) <= ::cuda_double::kMaxArgumentBytes);                                              \
  static const ::cuda_double::Kernel name##_entry(                                                                  \
      #name, max_threads, sizeof(Argument), [](const void* bytes) { name(*static_cast<const Argument*>(bytes)); }); \
  static void name(const Argument& argument)

#define DEVMAT_RESIDENT_KERNEL(name, max_threads, blocks, ...) DEVMAT_KERNEL(name, max_threads, __VA_ARGS__)

#define DEVMAT_SHARED(name, ...)                           \
  static ::cuda_double::Shared<__VA_ARGS__> name##_memory; \
  auto& name = name##_memory.get()

namespace cuda_double {

// Poisoned anew for each block.
template <class T>
struct Shared {
  static_assert(std::is_trivially_default_constructible_v<T>);
  T value;
  uint64_t block_serial;

  T& get() {
    if (block_serial != position.block_serial) claim_shared_memory(&value, sizeof(value));
    block_serial = position.block_serial;
    return value;
  }
};

template <class T>
T shuffle(T value, unsigned source_lane) {
  static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8);
  uint64_t bits = 0;
  memcpy(&bits, &value, sizeof(T));
  bits = exchange_in_warp(bits, source_lane);
  memcpy(&value, &bits, sizeof(T));
  return value;
}

}  // namespace cuda_double

static constexpr const cuda_double::Dim3& threadIdx = cuda_double::position.thread;
static constexpr const cuda_double::Dim3& blockIdx = cuda_double::position.block;
static constexpr const cuda_double::Dim3& blockDim = cuda_double::position.block_size;
static constexpr const cuda_double::Dim3& gridDim = cuda_double::position.grid_size;

namespace devmat::cuda {

inline constexpr int kWarpSize = 32;

inline void block_barrier(int line = __builtin_LINE()) { cuda_double::wait_at_barrier(line); }

template <class T>
T shuffle_xor(T value, int mask) {
  return cuda_double::shuffle(value, cuda_double::lane() ^ mask);
}

template <class T>
T shuffle_down(T value, int distance) {
  const unsigned lane = cuda_double::lane();
  return cuda_double::shuffle(value, lane + distance < kWarpSize ? lane + distance : lane);
}

template <class T>
T shuffle_from(T value, int lane) {
  return cuda_double::shuffle(value, lane);
}

inline uint32_t ballot(bool vote) { return cuda_double::vote_in_warp(vote); }

inline int lowest_bit(uint32_t bits) { return __builtin_ctz(bits); }

template <class T>
T atomic_add(T* address, T value) {
  const T old = *address;
  *address = old + value;
  return old;
}

inline void atomic_max(int64_t* address, int64_t value) { *address = *address < value ? value : *address; }

}  // namespace devmat::cuda

#endif
