#pragma once

#include <cstddef>
#include <cstdint>

// Runs a kernel's threads on the host, one at a time. A thread gets a fiber of its own only if it stops at a barrier
// or a shuffle.
#pragma GCC visibility push(hidden)
namespace cuda_double {

inline constexpr unsigned kMaxBlockThreads = 1024;
inline constexpr size_t kMaxArgumentBytes = 4096;

struct Dim3 {
  unsigned x, y, z;
};

// Defining one adds it to the list.
struct Kernel {
  Kernel(const char* kernel_name, unsigned threads, size_t bytes, void (*function)(const void*)) noexcept
      : name(kernel_name), max_threads(threads), argument_bytes(bytes), body(function), next(first) {
    first = this;
  }

  static inline const Kernel* first = nullptr;
  const char* name;
  unsigned max_threads;
  size_t argument_bytes;
  void (*body)(const void* argument);
  const Kernel* next;
};

// Where the running thread is.
struct Position {
  Dim3 thread, block, block_size, grid_size;
  uint64_t block_serial;  // differs for every block that has ever run
};
extern Position position;

// Gives null, or the rule that the kernel broke. A bad memory access names the kernel and ends the process.
const char* run_grid(const Kernel& kernel, Dim3 grid, Dim3 block, const void* argument);

// For the running thread. `site` tells one call in the source from another.
void wait_at_barrier(int site);
uint64_t exchange_in_warp(uint64_t value, unsigned source_lane);
uint32_t vote_in_warp(bool vote);
unsigned lane();
void claim_shared_memory(void* memory, size_t size);

}  // namespace cuda_double
#pragma GCC visibility pop
