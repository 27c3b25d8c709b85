#pragma once

#include <cstddef>
#include <cstdint>

namespace devmat::os {

// Aligned to a cache line, and on huge pages when large. Null when out of memory.
void* allocate_host(size_t bytes) noexcept;
void free_host(void* data) noexcept;

int64_t total_host_memory() noexcept;
// What could be allocated without swapping.
int64_t available_host_memory();

}  // namespace devmat::os
