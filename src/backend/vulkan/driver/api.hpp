#pragma once

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#define DEVMAT_VULKAN_INSTANCE_SYMBOLS(X) \
  X(vkCreateDevice)                       \
  X(vkDestroyInstance)                    \
  X(vkEnumerateDeviceExtensionProperties) \
  X(vkEnumeratePhysicalDevices)           \
  X(vkGetDeviceProcAddr)                  \
  X(vkGetPhysicalDeviceFeatures2)         \
  X(vkGetPhysicalDeviceMemoryProperties2) \
  X(vkGetPhysicalDeviceProperties)        \
  X(vkGetPhysicalDeviceProperties2)       \
  X(vkGetPhysicalDeviceQueueFamilyProperties)

#define DEVMAT_VULKAN_DEVICE_SYMBOLS(X) \
  X(vkAllocateCommandBuffers)           \
  X(vkAllocateDescriptorSets)           \
  X(vkAllocateMemory)                   \
  X(vkBeginCommandBuffer)               \
  X(vkBindBufferMemory)                 \
  X(vkCmdBindDescriptorSets)            \
  X(vkCmdBindPipeline)                  \
  X(vkCmdCopyBuffer)                    \
  X(vkCmdDispatch)                      \
  X(vkCmdPipelineBarrier)               \
  X(vkCmdPushConstants)                 \
  X(vkCmdResetQueryPool)                \
  X(vkCmdWriteTimestamp)                \
  X(vkCreateBuffer)                     \
  X(vkCreateCommandPool)                \
  X(vkCreateComputePipelines)           \
  X(vkCreateDescriptorPool)             \
  X(vkCreateDescriptorSetLayout)        \
  X(vkCreatePipelineLayout)             \
  X(vkCreateQueryPool)                  \
  X(vkCreateSemaphore)                  \
  X(vkCreateShaderModule)               \
  X(vkDestroyBuffer)                    \
  X(vkDestroyShaderModule)              \
  X(vkEndCommandBuffer)                 \
  X(vkFreeMemory)                       \
  X(vkGetBufferDeviceAddress)           \
  X(vkGetBufferMemoryRequirements)      \
  X(vkGetDeviceQueue)                   \
  X(vkGetQueryPoolResults)              \
  X(vkGetSemaphoreCounterValue)         \
  X(vkMapMemory)                        \
  X(vkQueueSubmit)                      \
  X(vkUpdateDescriptorSets)             \
  X(vkWaitSemaphores)

namespace devmat::vulkan {

#define DEVMAT_X(name) PFN_##name name = nullptr;
struct InstanceApi {
  DEVMAT_VULKAN_INSTANCE_SYMBOLS(DEVMAT_X)
};

struct DeviceApi {
  DEVMAT_VULKAN_DEVICE_SYMBOLS(DEVMAT_X)
};
#undef DEVMAT_X

// A zeroed struct with its tag: DEVMAT_VK_STRUCT(VkSubmitInfo, SUBMIT_INFO).
#define DEVMAT_VK_STRUCT(Type, TAG) ::devmat::vulkan::tagged<Type>(VK_STRUCTURE_TYPE_##TAG)
template <class Struct>
Struct tagged(VkStructureType type) noexcept {
  Struct value{};
  value.sType = type;
  return value;
}

}  // namespace devmat::vulkan
