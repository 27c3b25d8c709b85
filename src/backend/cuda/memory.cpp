#include "backend/cuda/memory.hpp"

#include "core/format.hpp"
#include "os/host_memory.hpp"

namespace devmat::cuda {

DeviceAllocator::DeviceAllocator(Context& context) noexcept
    : Allocator({.device = context.device(), .owner = context.device()}), context_(context) {}

void* DeviceAllocator::acquire(size_t bytes) {
  const ContextScope scope(context_);
  CUdeviceptr data = 0;
  const CUresult result = driver().cuMemAlloc_v2(&data, bytes);
  if (result == CUDA_ERROR_OUT_OF_MEMORY) return nullptr;
  context_.check(result, "cuMemAlloc");
  return reinterpret_cast<void*>(data);
}

void DeviceAllocator::give_back(void* data) noexcept {
  context_.clean_up([&] { driver().cuMemFree_v2(device_pointer(data)); });
}

std::string DeviceAllocator::name() const { return to_string(context_.device()); }

size_t DeviceAllocator::capacity() const {
  size_t bytes = 0;
  DEVMAT_CU(context_, cuDeviceTotalMem_v2, &bytes, context_.info().handle);
  return bytes;
}

// Reusing a busy block makes the host wait, so let several uploads be in flight first.
PinnedAllocator::PinnedAllocator(Context& context) noexcept
    : Allocator(
          {.device = Device::cpu(), .owner = context.device(), .most_cached = 256 << 20, .most_busy_bytes = 32 << 20}),
      context_(context) {}

void* PinnedAllocator::acquire(size_t bytes) {
  const ContextScope scope(context_);
  void* data = nullptr;
  const CUresult result = driver().cuMemHostAlloc(&data, bytes, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
  if (result == CUDA_ERROR_OUT_OF_MEMORY) return nullptr;
  context_.check(result, "cuMemHostAlloc");
  return data;
}

void PinnedAllocator::give_back(void* data) noexcept {
  context_.clean_up([&] { driver().cuMemFreeHost(data); });
}

std::string PinnedAllocator::name() const { return format("the pinned host memory of {}", context_.device()); }

size_t PinnedAllocator::capacity() const { return os::total_host_memory(); }

}  // namespace devmat::cuda
