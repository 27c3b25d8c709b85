#pragma once

#include <cstddef>
#include <memory>

#include "core/context.hpp"

// A device address is one that no process can map, so the host faults on it. The bytes lie elsewhere, between guard
// pages, and the double translates. Pinned memory is at its own address.
namespace cuda_double {

struct Allocation {
  Context* context;
  bool pinned;
  CUdeviceptr address;
  size_t size;
  std::byte* bytes;  // null once freed
  std::byte* mapping;
  size_t mapping_size;

  bool reachable_from(const Context& other) const;
};

// Part of an allocation, or of pageable memory, that queued work will touch.
struct Range {
  std::shared_ptr<Allocation> allocation;  // null for pageable memory
  CUdeviceptr address = 0;

  // Where the bytes are. Call it when the work runs: a violation if they have been freed by then.
  std::byte* bytes() const;
};

CUdeviceptr allocate(Context& context, size_t size, bool pinned);
void deallocate(CUdeviceptr address, bool pinned);
void deallocate_all(const Context& context);

// The live allocation that holds the address, or null.
std::shared_ptr<Allocation> find_allocation(CUdeviceptr address);

// Memory that work in `context` may touch; anything else is a violation that names it as `what`.
Range device_range(const Context& context, CUdeviceptr address, size_t size, const char* what);

// Pinned or pageable memory.
Range host_range(const void* pointer, size_t size);

inline CUdeviceptr address_of(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

}  // namespace cuda_double
