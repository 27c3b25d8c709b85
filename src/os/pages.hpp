#pragma once

#include <cstddef>

namespace devmat::os {

inline constexpr size_t kHugePage = size_t{2} << 20;

// Maps zeroed memory that starts on a huge page and asks the system to back it with them. `bytes` is a multiple of
// kHugePage. Returns null if there is no memory. Windows keeps huge pages for privileged programs, so there the pages
// are small and the start is a multiple of 64 KiB.
void* map_huge_pages(size_t bytes) noexcept;

void unmap_pages(void* pages, size_t bytes) noexcept;

}  // namespace devmat::os
