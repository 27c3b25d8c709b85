#pragma once

#include <cstddef>

// The double's calls of the operating system.
namespace cuda_double {

size_t page_size();
// `bytes` of memory with `guard` bytes on each side that no one may touch. Returns the start of the first guard, or
// null.
std::byte* map_guarded(size_t bytes, size_t guard);
void unmap_guarded(std::byte* mapping, size_t mapping_size);

void on_fork_in_child(void (*handler)());
// As a shell would.
bool matches(const char* pattern, const char* name);

}  // namespace cuda_double
