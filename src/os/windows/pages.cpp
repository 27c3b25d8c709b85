#include "os/pages.hpp"

#include "os/windows/api.hpp"

namespace devmat::os {

void* map_huge_pages(size_t bytes) noexcept {
  return VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void unmap_pages(void* pages, size_t) noexcept { VirtualFree(pages, 0, MEM_RELEASE); }

}  // namespace devmat::os
