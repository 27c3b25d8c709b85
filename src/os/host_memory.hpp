#pragma once

#include <cstddef>
#include <cstdint>

namespace devmat::os {

// Aligned to a cache line, and on huge pages when large. Null when out of memory.
void* allocate_host(size_t bytes) noexcept;
void free_host(void* data) noexcept;
// Makes malloc give the pages of freed memory back to the system. By itself it does so only for the top of its heap.
void trim_host() noexcept;
// A hint that all of the range is about to be written: one call then maps its pages, instead of a fault for each.
void prefault_host(void* data, size_t bytes) noexcept;

int64_t total_host_memory() noexcept;
// What could be allocated without swapping.
int64_t available_host_memory();

}  // namespace devmat::os
