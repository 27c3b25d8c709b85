#include "core/system.hpp"

#ifdef _WIN32
#include <windows.h>

#include <cstring>
#else
#include <fnmatch.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace cuda_double {

#ifdef _WIN32

size_t page_size() { return 4096; }

std::byte* map_guarded(size_t bytes, size_t guard) {
  auto* const mapping = static_cast<std::byte*>(VirtualAlloc(nullptr, bytes + 2 * guard, MEM_RESERVE, PAGE_NOACCESS));
  if (mapping == nullptr || VirtualAlloc(mapping + guard, bytes, MEM_COMMIT, PAGE_READWRITE) != nullptr) return mapping;
  VirtualFree(mapping, 0, MEM_RELEASE);
  return nullptr;
}

void unmap_guarded(std::byte* mapping, size_t) { VirtualFree(mapping, 0, MEM_RELEASE); }

void on_fork_in_child(void (*)()) {}

bool matches(const char* pattern, const char* name) {
  if (*pattern == '*') return matches(pattern + 1, name) || (*name != '\0' && matches(pattern, name + 1));
  if (*pattern == '\0' || *name == '\0') return *pattern == *name;
  const char* const end = *pattern == '[' ? strchr(pattern, ']') : nullptr;
  if (end != nullptr) return memchr(pattern + 1, *name, end - pattern - 1) != nullptr && matches(end + 1, name + 1);
  return (*pattern == '?' || *pattern == *name) && matches(pattern + 1, name + 1);
}

#else

size_t page_size() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

std::byte* map_guarded(size_t bytes, size_t guard) {
  void* const mapping = mmap(nullptr, bytes + 2 * guard, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;
  std::byte* const first = static_cast<std::byte*>(mapping) + guard;
  if (mprotect(first, bytes, PROT_READ | PROT_WRITE) != 0) {
    munmap(mapping, bytes + 2 * guard);
    return nullptr;
  }
  madvise(first, bytes, MADV_HUGEPAGE);
  return first - guard;
}

void unmap_guarded(std::byte* mapping, size_t mapping_size) { munmap(mapping, mapping_size); }

void on_fork_in_child(void (*handler)()) { pthread_atfork(nullptr, nullptr, handler); }

bool matches(const char* pattern, const char* name) { return fnmatch(pattern, name, 0) == 0; }

#endif

}  // namespace cuda_double
