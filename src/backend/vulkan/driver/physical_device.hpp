#pragma once

#include <optional>

#include "backend/vulkan/driver/instance.hpp"

namespace devmat::vulkan {

// What a device is and can do. Asking starts nothing.
struct PhysicalDevice {
  PhysicalDevice(const Instance& owner, VkPhysicalDevice physical);

  const char* type() const noexcept;
  bool has_extension(std::string_view name) const noexcept;
  // The first of the `allowed` memory types that has the flags.
  std::optional<uint32_t> memory_type(uint32_t allowed, VkMemoryPropertyFlags flags) const noexcept;
  // Of the heap that holds tensors. The budget is what is left for this process, if the driver tells.
  int64_t heap_bytes() const noexcept { return static_cast<int64_t>(memory.memoryHeaps[heap].size); }
  std::optional<int64_t> budget_left() const;

  const Instance& instance;
  VkPhysicalDevice handle;
  std::string lacks;  // what devmat needs and it has not; if any, only `properties` is known
  VkPhysicalDeviceProperties properties{};
  VkPhysicalDeviceVulkan11Properties properties11{};
  VkPhysicalDeviceVulkan12Properties properties12{};
  VkPhysicalDeviceMemoryProperties memory{};
  std::vector<VkExtensionProperties> extensions;
  uint32_t heap = 0;
  uint32_t queue_family = 0;
  uint32_t timestamp_bits = 0;
  bool has_float64 = false;
  // M, N and K of a cooperative float16 product with float32 sums, a byte each; 0 if there is none.
  int32_t cooperative_shape = 0;
};

}  // namespace devmat::vulkan
