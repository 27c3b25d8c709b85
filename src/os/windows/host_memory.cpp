#include "os/host_memory.hpp"

#include <malloc.h>

#include <algorithm>

#include "os/windows/api.hpp"

namespace devmat::os {
namespace {

MEMORYSTATUSEX memory_status() noexcept {
  MEMORYSTATUSEX status{};
  status.dwLength = sizeof(status);
  GlobalMemoryStatusEx(&status);
  return status;
}

}  // namespace

void* allocate_host(size_t bytes) noexcept { return bytes <= PTRDIFF_MAX ? _aligned_malloc(bytes, 64) : nullptr; }

void free_host(void* data) noexcept { _aligned_free(data); }

void trim_host() noexcept { _heapmin(); }

// Windows has no call that maps untouched pages.
void prefault_host(void*, size_t) noexcept {}

int64_t total_host_memory() noexcept { return static_cast<int64_t>(memory_status().ullTotalPhys); }

// Windows promises no more than it can back, so the commit limit may come first.
int64_t available_host_memory() {
  const MEMORYSTATUSEX status = memory_status();
  return static_cast<int64_t>(std::min(status.ullAvailPhys, status.ullAvailPageFile));
}

}  // namespace devmat::os
