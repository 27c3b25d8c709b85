#include "backend/vulkan/driver/physical_device.hpp"

#include <algorithm>

#include "backend/vulkan/kernels/kernels.hpp"

namespace devmat::vulkan {
namespace {

// A queue that also draws is the likeliest to have timestamps, and is as fast.
bool choose_queue(PhysicalDevice& device) {
  uint32_t count = 0;
  device.instance.vkGetPhysicalDeviceQueueFamilyProperties(device.handle, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  device.instance.vkGetPhysicalDeviceQueueFamilyProperties(device.handle, &count, families.data());
  const auto found = std::find_if(families.begin(), families.end(),
                                  [](const auto& family) { return (family.queueFlags & VK_QUEUE_COMPUTE_BIT) != 0; });
  if (found == families.end()) return false;
  device.queue_family = static_cast<uint32_t>(found - families.begin());
  device.timestamp_bits = found->timestampValidBits;
  return true;
}

int32_t find_cooperative_shape([[maybe_unused]] const PhysicalDevice& device) {
  int32_t best = 0;
#ifdef VK_KHR_cooperative_matrix
  if (device.properties.apiVersion < VK_API_VERSION_1_3 ||
      device.properties.limits.maxComputeSharedMemorySize < 32768 ||
      !device.has_extension(VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME) ||
      spirv_of("gemm_cooperative", Variant::kCooperative).empty()) {
    return 0;
  }
  auto features = DEVMAT_VK_STRUCT(VkPhysicalDeviceFeatures2, PHYSICAL_DEVICE_FEATURES_2);
  auto features12 = DEVMAT_VK_STRUCT(VkPhysicalDeviceVulkan12Features, PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
  auto matrices =
      DEVMAT_VK_STRUCT(VkPhysicalDeviceCooperativeMatrixFeaturesKHR, PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR);
  features.pNext = &features12;
  features12.pNext = &matrices;
  device.instance.vkGetPhysicalDeviceFeatures2(device.handle, &features);
  const auto list = reinterpret_cast<PFN_vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR>(
      device.instance.find(device.instance.handle, "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR"));
  uint32_t count = 0;
  if (matrices.cooperativeMatrix == 0 || features12.shaderFloat16 == 0 || list == nullptr ||
      list(device.handle, &count, nullptr) != VK_SUCCESS) {
    return 0;
  }
  std::vector shapes(count, DEVMAT_VK_STRUCT(VkCooperativeMatrixPropertiesKHR, COOPERATIVE_MATRIX_PROPERTIES_KHR));
  if (list(device.handle, &count, shapes.data()) != VK_SUCCESS) return 0;
  for (const VkCooperativeMatrixPropertiesKHR& shape : shapes) {
    const bool types = shape.AType == VK_COMPONENT_TYPE_FLOAT16_KHR && shape.BType == VK_COMPONENT_TYPE_FLOAT16_KHR &&
                       shape.CType == VK_COMPONENT_TYPE_FLOAT32_KHR &&
                       shape.ResultType == VK_COMPONENT_TYPE_FLOAT32_KHR;
    const auto fits = [](uint32_t size) { return size == 8 || size == 16 || size == 32; };
    if (types && shape.scope == VK_SCOPE_SUBGROUP_KHR && fits(shape.MSize) && fits(shape.NSize) && fits(shape.KSize)) {
      best = std::max(best, static_cast<int32_t>(shape.MSize | shape.NSize << 8 | shape.KSize << 16));
    }
  }
#endif
  return best;
}

}  // namespace

PhysicalDevice::PhysicalDevice(const Instance& owner, VkPhysicalDevice physical) : instance(owner), handle(physical) {
  const auto need = [&](bool present, const char* what) {
    if (!present) lacks += (lacks.empty() ? "" : ", ") + std::string(what);
  };
  instance.vkGetPhysicalDeviceProperties(handle, &properties);
  need(properties.apiVersion >= VK_API_VERSION_1_2, "Vulkan 1.2");
  if (!lacks.empty()) return;

  auto all = DEVMAT_VK_STRUCT(VkPhysicalDeviceProperties2, PHYSICAL_DEVICE_PROPERTIES_2);
  properties11 = DEVMAT_VK_STRUCT(VkPhysicalDeviceVulkan11Properties, PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES);
  properties12 = DEVMAT_VK_STRUCT(VkPhysicalDeviceVulkan12Properties, PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES);
  all.pNext = &properties11;
  properties11.pNext = &properties12;
  instance.vkGetPhysicalDeviceProperties2(handle, &all);

  auto features = DEVMAT_VK_STRUCT(VkPhysicalDeviceFeatures2, PHYSICAL_DEVICE_FEATURES_2);
  auto features11 = DEVMAT_VK_STRUCT(VkPhysicalDeviceVulkan11Features, PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
  auto features12 = DEVMAT_VK_STRUCT(VkPhysicalDeviceVulkan12Features, PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
  features.pNext = &features11;
  features11.pNext = &features12;
  instance.vkGetPhysicalDeviceFeatures2(handle, &features);
  need(features12.bufferDeviceAddress != 0, "buffer device addresses");
  need(features12.timelineSemaphore != 0, "timeline semaphores");
  need(features12.storageBuffer8BitAccess != 0, "8-bit storage");
  need(features11.storageBuffer16BitAccess != 0, "16-bit storage");
  need(features.features.shaderInt64 != 0, "64-bit integers");
  need(properties.limits.maxComputeWorkGroupInvocations >= kGroupSize &&
           properties.limits.maxComputeWorkGroupSize[0] >= kGroupSize,
       "workgroups of 256");
  need(choose_queue(*this), "a compute queue");
  has_float64 = features.features.shaderFloat64 != 0;

  uint32_t count = 0;
  instance.vkEnumerateDeviceExtensionProperties(handle, nullptr, &count, nullptr);
  extensions.resize(count);
  instance.vkEnumerateDeviceExtensionProperties(handle, nullptr, &count, extensions.data());
  cooperative_shape = find_cooperative_shape(*this);

  auto heaps = DEVMAT_VK_STRUCT(VkPhysicalDeviceMemoryProperties2, PHYSICAL_DEVICE_MEMORY_PROPERTIES_2);
  instance.vkGetPhysicalDeviceMemoryProperties2(handle, &heaps);
  memory = heaps.memoryProperties;
  heap = memory.memoryTypes[memory_type(~0U, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT).value_or(0)].heapIndex;
}

const char* PhysicalDevice::type() const noexcept {
  switch (properties.deviceType) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return "discrete";
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return "integrated";
    case VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU: return "virtual";
    case VK_PHYSICAL_DEVICE_TYPE_CPU: return "software";
    default: return "other";
  }
}

bool PhysicalDevice::has_extension(std::string_view name) const noexcept {
  return std::any_of(extensions.begin(), extensions.end(), [&](const auto& one) { return name == one.extensionName; });
}

std::optional<uint32_t> PhysicalDevice::memory_type(uint32_t allowed, VkMemoryPropertyFlags flags) const noexcept {
  for (uint32_t i = 0; i < memory.memoryTypeCount; ++i) {
    if ((allowed >> i & 1U) != 0 && (memory.memoryTypes[i].propertyFlags & flags) == flags) return i;
  }
  return std::nullopt;
}

std::optional<int64_t> PhysicalDevice::budget_left() const {
  if (!has_extension(VK_EXT_MEMORY_BUDGET_EXTENSION_NAME)) return std::nullopt;
  auto heaps = DEVMAT_VK_STRUCT(VkPhysicalDeviceMemoryProperties2, PHYSICAL_DEVICE_MEMORY_PROPERTIES_2);
  auto budget =
      DEVMAT_VK_STRUCT(VkPhysicalDeviceMemoryBudgetPropertiesEXT, PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT);
  heaps.pNext = &budget;
  instance.vkGetPhysicalDeviceMemoryProperties2(handle, &heaps);
  return static_cast<int64_t>(budget.heapBudget[heap] - std::min(budget.heapBudget[heap], budget.heapUsage[heap]));
}

}  // namespace devmat::vulkan
