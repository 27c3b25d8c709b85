#include "os/host_memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

#include "os/posix/system_file.hpp"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace devmat::os {

void* allocate_host(size_t bytes) noexcept {
  constexpr size_t kHugePage = size_t{2} << 20;
  const bool huge = bytes >= 2 * kHugePage;
  void* data = nullptr;
  if (posix_memalign(&data, huge ? kHugePage : 64, bytes) != 0) return nullptr;
#ifdef MADV_HUGEPAGE
  if (huge) madvise(data, bytes, MADV_HUGEPAGE);
#endif
  return data;
}

void free_host(void* data) noexcept { std::free(data); }

void trim_host() noexcept {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

void prefault_host([[maybe_unused]] void* data, [[maybe_unused]] size_t bytes) noexcept {
#ifdef MADV_POPULATE_WRITE
  const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  const size_t skip = -reinterpret_cast<uintptr_t>(data) % page;
  if (bytes < skip + 4 * page) return;
  madvise(static_cast<char*>(data) + skip, (bytes - skip) / page * page, MADV_POPULATE_WRITE);
#endif
}

int64_t total_host_memory() noexcept { return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE); }

int64_t available_host_memory() {
  const std::string text = read_system_file("/proc/meminfo");
  const std::string label = "MemAvailable:";
  const size_t at = text.find(label);
  if (at == std::string::npos) return total_host_memory();
  return std::strtoll(text.c_str() + at + label.size(), nullptr, 10) * 1024;
}

}  // namespace devmat::os
