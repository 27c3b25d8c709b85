// Stands in front of the real Vulkan loader, as libvulkan.so.1. It turns the validation layers on, with their
// synchronisation checks, and ends the process at any message. README.md lists the faults that it can add.
#define VK_NO_PROTOTYPES
#include <dlfcn.h>
#include <vulkan/vulkan_core.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

namespace {

int64_t setting(const char* name) {
  const char* value = getenv((std::string("DEVMAT_TEST_VULKAN_") + name).c_str());
  return value != nullptr ? strtoll(value, nullptr, 0) : 0;
}

// The function behind each one that is intercepted.
template <auto kOurs>
decltype(kOurs) real = nullptr;

std::atomic<int64_t> submissions{0};
std::atomic<int64_t> pipelines{0};
std::atomic<int64_t> allocations{0};

VKAPI_ATTR VkBool32 VKAPI_CALL on_message(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
                                          VkDebugUtilsMessageTypeFlagsEXT /*type*/,
                                          const VkDebugUtilsMessengerCallbackDataEXT* data, void* /*user*/) {
  fprintf(stderr, "Vulkan's validation says: %s\n", data->pMessage);
  abort();
}

PFN_vkGetInstanceProcAddr real_loader() {
  static const auto find =
      reinterpret_cast<PFN_vkGetInstanceProcAddr>(dlsym(dlopen(REAL_LOADER, RTLD_NOW), "vkGetInstanceProcAddr"));
  return find;
}

VkResult create_instance(const VkInstanceCreateInfo* given, const VkAllocationCallbacks* allocator, VkInstance* out) {
  std::vector<const char*> extensions(given->ppEnabledExtensionNames,
                                      given->ppEnabledExtensionNames + given->enabledExtensionCount);
  extensions.insert(extensions.end(), {VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME});
  const char* layer = "VK_LAYER_KHRONOS_validation";
  const auto synchronisation = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
  const VkValidationFeaturesEXT checks{
      VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT, given->pNext, 1, &synchronisation, 0, nullptr};
  VkInstanceCreateInfo info = *given;
  info.pNext = &checks;
  info.enabledLayerCount = 1;
  info.ppEnabledLayerNames = &layer;
  info.enabledExtensionCount = static_cast<uint32_t>(extensions.size());
  info.ppEnabledExtensionNames = extensions.data();
  const VkResult result = real<create_instance>(&info, allocator, out);
  if (result != VK_SUCCESS) return result;
  const VkDebugUtilsMessengerCreateInfoEXT listener{
      VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      nullptr,
      0,
      VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
      on_message,
      nullptr};
  VkDebugUtilsMessengerEXT messenger = VK_NULL_HANDLE;
  return reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(real_loader()(*out, "vkCreateDebugUtilsMessengerEXT"))(
      *out, &listener, nullptr, &messenger);
}

void get_features(VkPhysicalDevice device, VkPhysicalDeviceFeatures2* out) {
  real<get_features>(device, out);
  if (setting("NO_FLOAT64") != 0) out->features.shaderFloat64 = VK_FALSE;
  if (setting("NO_INT64") != 0) out->features.shaderInt64 = VK_FALSE;
}

void get_properties(VkPhysicalDevice device, VkPhysicalDeviceProperties2* out) {
  real<get_properties>(device, out);
  for (auto* next = static_cast<VkBaseOutStructure*>(out->pNext); next != nullptr; next = next->pNext) {
    if (next->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES && setting("MOST_ALLOCATION") != 0) {
      reinterpret_cast<VkPhysicalDeviceVulkan11Properties*>(next)->maxMemoryAllocationSize = setting("MOST_ALLOCATION");
    }
  }
}

// Shows lavapipe more than once.
VkResult list_devices(VkInstance instance, uint32_t* count, VkPhysicalDevice* out) {
  const auto copies = static_cast<uint32_t>(setting("DEVICES"));
  const VkResult result = real<list_devices>(instance, count, out);
  if (copies == 0 || result != VK_SUCCESS) return result;
  for (uint32_t i = 1; out != nullptr && i < copies; ++i) out[i] = out[0];
  *count = copies;
  return result;
}

VkResult allocate(VkDevice device, const VkMemoryAllocateInfo* info, const VkAllocationCallbacks* allocator,
                  VkDeviceMemory* out) {
  ++allocations;
  return setting("FULL") != 0 ? VK_ERROR_OUT_OF_DEVICE_MEMORY : real<allocate>(device, info, allocator, out);
}

VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo* infos, VkFence fence) {
  ++submissions;
  const auto failure = static_cast<VkResult>(setting("SUBMIT_ERROR"));
  return failure != VK_SUCCESS ? failure : real<submit>(queue, count, infos, fence);
}

VkResult create_pipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                          const VkComputePipelineCreateInfo* infos, const VkAllocationCallbacks* allocator,
                          VkPipeline* out) {
  ++pipelines;
  if (setting("FULL") != 0) return VK_ERROR_OUT_OF_HOST_MEMORY;
  return real<create_pipelines>(device, cache, count, infos, allocator, out);
}

void barrier(VkCommandBuffer commands, VkPipelineStageFlags from, VkPipelineStageFlags to, VkDependencyFlags flags,
             uint32_t count, const VkMemoryBarrier* memory, uint32_t buffer_count, const VkBufferMemoryBarrier* buffers,
             uint32_t image_count, const VkImageMemoryBarrier* images) {
  if (setting("DROP_BARRIERS") != 0) return;
  real<barrier>(commands, from, to, flags, count, memory, buffer_count, buffers, image_count, images);
}

PFN_vkVoidFunction find_on_device(VkDevice device, const char* name);

PFN_vkVoidFunction intercepted(std::string_view name, PFN_vkVoidFunction found) {
#define INTERCEPT(theirs, ours)                         \
  if (name == #theirs && found != nullptr) {            \
    real<ours> = reinterpret_cast<PFN_##theirs>(found); \
    return reinterpret_cast<PFN_vkVoidFunction>(ours);  \
  }
  INTERCEPT(vkAllocateMemory, allocate)
  INTERCEPT(vkCmdPipelineBarrier, barrier)
  INTERCEPT(vkCreateComputePipelines, create_pipelines)
  INTERCEPT(vkCreateInstance, create_instance)
  INTERCEPT(vkEnumeratePhysicalDevices, list_devices)
  INTERCEPT(vkGetDeviceProcAddr, find_on_device)
  INTERCEPT(vkGetPhysicalDeviceFeatures2, get_features)
  INTERCEPT(vkGetPhysicalDeviceProperties2, get_properties)
  INTERCEPT(vkQueueSubmit, submit)
#undef INTERCEPT
  return found;
}

PFN_vkVoidFunction find_on_device(VkDevice device, const char* name) {
  return intercepted(name, real<find_on_device>(device, name));
}

}  // namespace

extern "C" PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char* name) {
  return intercepted(name, real_loader()(instance, name));
}

extern "C" int64_t test_loader_count(const char* what) {
  const std::string_view name = what;
  return name == "submissions" ? submissions : name == "pipelines" ? pipelines : allocations;
}
