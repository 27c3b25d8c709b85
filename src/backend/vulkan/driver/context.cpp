#include "backend/vulkan/driver/context.hpp"

#include "core/error.hpp"

namespace devmat::vulkan {

void Context::start() {
  if (handle_ != VK_NULL_HANDLE) return;
  if (!physical_.lacks.empty()) {
    fail(Status::kNoDevice, "{} ({}) cannot be used: it lacks {}. A newer driver may have that.", device_,
         physical_.properties.deviceName, physical_.lacks);
  }
  auto features = DEVMAT_VK_STRUCT(VkPhysicalDeviceFeatures2, PHYSICAL_DEVICE_FEATURES_2);
  auto features11 = DEVMAT_VK_STRUCT(VkPhysicalDeviceVulkan11Features, PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
  auto features12 = DEVMAT_VK_STRUCT(VkPhysicalDeviceVulkan12Features, PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
  features.pNext = &features11;
  features11.pNext = &features12;
  features.features.shaderInt64 = VK_TRUE;
  features.features.shaderFloat64 = physical_.has_float64 ? VK_TRUE : VK_FALSE;
  features11.storageBuffer16BitAccess = VK_TRUE;
  features12.storageBuffer8BitAccess = VK_TRUE;
  features12.bufferDeviceAddress = VK_TRUE;
  features12.timelineSemaphore = VK_TRUE;
  features12.uniformBufferStandardLayout = VK_TRUE;  // which every 1.2 device has

  std::vector<const char*> extensions;
  // A driver that has this one, as MoltenVK does, must be told that we know.
  if (const char* subset = "VK_KHR_portability_subset"; physical_.has_extension(subset)) extensions.push_back(subset);

#ifdef VK_KHR_cooperative_matrix
  auto features13 = DEVMAT_VK_STRUCT(VkPhysicalDeviceVulkan13Features, PHYSICAL_DEVICE_VULKAN_1_3_FEATURES);
  auto matrices =
      DEVMAT_VK_STRUCT(VkPhysicalDeviceCooperativeMatrixFeaturesKHR, PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR);
  if (physical_.cooperative_shape != 0) {
    extensions.push_back(VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME);
    features12.pNext = &features13;
    features13.pNext = &matrices;
    matrices.cooperativeMatrix = features12.shaderFloat16 = VK_TRUE;
    // Every 1.3 device has these.
    features12.vulkanMemoryModel = features12.vulkanMemoryModelDeviceScope = features13.computeFullSubgroups = VK_TRUE;
  }
#endif

  const float priority = 1;
  auto queue = DEVMAT_VK_STRUCT(VkDeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO);
  queue.queueFamilyIndex = physical_.queue_family;
  queue.queueCount = 1;
  queue.pQueuePriorities = &priority;
  auto info = DEVMAT_VK_STRUCT(VkDeviceCreateInfo, DEVICE_CREATE_INFO);
  info.pNext = &features;
  info.queueCreateInfoCount = 1;
  info.pQueueCreateInfos = &queue;
  info.enabledExtensionCount = static_cast<uint32_t>(extensions.size());
  info.ppEnabledExtensionNames = extensions.data();
  const Instance& instance = physical_.instance;
  VkDevice made = VK_NULL_HANDLE;
  if (const VkResult result = instance.vkCreateDevice(physical_.handle, &info, nullptr, &made); result != VK_SUCCESS) {
    fail(Status::kNoDevice, "Starting {} ({}) gave {}. Check the driver with vulkaninfo.", device_,
         physical_.properties.deviceName, result_name(result));
  }
  handle_ = made;
#define DEVMAT_X(name) name = reinterpret_cast<PFN_##name>(instance.vkGetDeviceProcAddr(handle_, #name));
  DEVMAT_VULKAN_DEVICE_SYMBOLS(DEVMAT_X)
#undef DEVMAT_X
}

void Context::require_alive() const {
  if (alive()) return;
  if (generation_ != os::fork_generation()) {
    fail(Status::kDeviceLost,
         "{} cannot be used, because this process was forked after Vulkan started; fork first, or spawn the workers",
         device_);
  }
  fail(Status::kDeviceLost, "{} has failed with {}, and its tensors are lost; restart the process, or use the CPU",
       device_, result_name(loss_.load()));
}

void Context::check(VkResult result, const char* call) {
  if (result >= VK_SUCCESS) return;
  if (result == VK_ERROR_DEVICE_LOST) lose(result);
  require_alive();
  if (result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY) {
    fail(Status::kOutOfMemory, "{} on {} gave {}; release some tensors, and call devmat_device_empty_cache()", call,
         device_, result_name(result));
  }
  fail(Status::kDevice, "{} on {} gave {}; if it fails again, update the driver", call, device_, result_name(result));
}

void Context::lose(VkResult result) noexcept {
  VkResult none = VK_SUCCESS;
  loss_.compare_exchange_strong(none, result);
}

}  // namespace devmat::vulkan
