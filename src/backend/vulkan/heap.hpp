#pragma once

#include <map>
#include <optional>
#include <vector>

#include "backend/vulkan/driver/context.hpp"

namespace devmat::vulkan {

// Where a pointer lies, as a copy and as a kernel name it.
struct Location {
  VkBuffer buffer;
  VkDeviceSize offset;
  VkDeviceAddress address;
};

// One kind of a device's memory. A pointer into the device's own is a buffer device address, and one into the host's
// is a mapping. Drivers may allow only 4,096 allocations, so small blocks of one size share a slab.
class Heap {
 public:
  enum Kind { kDevice, kHost };

  Heap(Context& context, Kind kind) noexcept : context_(context), kind_(kind) {}

  // Null when out of memory.
  void* acquire(size_t bytes);
  void give_back(void* data) noexcept;
  std::optional<Location> locate(const void* data);
  // What the driver has given.
  int64_t held_bytes() const noexcept { return held_.load(std::memory_order_relaxed); }

 private:
  struct Slab {
    VkBuffer buffer = VK_NULL_HANDLE;
    VkDeviceMemory memory = VK_NULL_HANDLE;
    VkDeviceAddress address = 0;
    size_t block_bytes = 0;
    size_t blocks = 0;
    std::vector<size_t> free_offsets;
  };
  using Slabs = std::map<uintptr_t, Slab>;

  // Returns its first pointer, or 0 when out of memory.
  uintptr_t create(Slab& slab);
  void destroy(const Slab& slab) noexcept;
  Slabs::iterator slab_of(const void* data) noexcept;

  Context& context_;
  const Kind kind_;
  std::atomic<int64_t> held_{0};
  os::Mutex mutex_;
  Slabs slabs_;
};

}  // namespace devmat::vulkan
