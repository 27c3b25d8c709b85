#pragma once

#include <string>
#include <vector>

#include "backend/vulkan/driver/api.hpp"

namespace devmat::vulkan {

// The loader, and our instance of it. It is never destroyed.
struct Instance : InstanceApi {
  // Throws the reason if there is no loader, no driver or no device.
  Instance();

  std::string loader_path;
  PFN_vkGetInstanceProcAddr find = nullptr;
  VkInstance handle = VK_NULL_HANDLE;
  std::vector<VkPhysicalDevice> physical_devices;
};

// "VK_ERROR_DEVICE_LOST (-4)".
std::string result_name(VkResult result);

}  // namespace devmat::vulkan
