#include "os/pages.hpp"

#include <sys/mman.h>

#include <cstdint>

namespace devmat::os {

void* map_huge_pages(size_t bytes) noexcept {
  if (bytes > SIZE_MAX - kHugePage) return nullptr;
  // mmap aligns only to small pages, so take more and trim both ends.
  void* const mapping = mmap(nullptr, bytes + kHugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;
  const size_t head = -reinterpret_cast<uintptr_t>(mapping) % kHugePage;
  char* const pages = static_cast<char*>(mapping) + head;
  if (head > 0) munmap(mapping, head);
  munmap(pages + bytes, kHugePage - head);
#ifdef MADV_HUGEPAGE
  madvise(pages, bytes, MADV_HUGEPAGE);
#endif
  return pages;
}

void unmap_pages(void* pages, size_t bytes) noexcept { munmap(pages, bytes); }

}  // namespace devmat::os
