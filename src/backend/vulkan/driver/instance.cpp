#include "backend/vulkan/driver/instance.hpp"

#include "core/error.hpp"
#include "os/gpu_libraries.hpp"
#include "os/library.hpp"

namespace devmat::vulkan {
namespace {

constexpr const char* kInstallDriver =
    "Install the GPU's Vulkan driver (on Debian, mesa-vulkan-drivers for AMD and Intel; on a Mac, MoltenVK).";

VkResult create(Instance& instance) {
  const auto create_instance = reinterpret_cast<PFN_vkCreateInstance>(instance.find(nullptr, "vkCreateInstance"));
  auto application = DEVMAT_VK_STRUCT(VkApplicationInfo, APPLICATION_INFO);
  application.pEngineName = "devmat";
  application.apiVersion = VK_API_VERSION_1_3;  // the newest that we use; a device needs only 1.2
  auto info = DEVMAT_VK_STRUCT(VkInstanceCreateInfo, INSTANCE_CREATE_INFO);
  info.pApplicationInfo = &application;
  // Newer loaders hide MoltenVK unless asked, and older ones do not know the request.
  const char* portability = VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME;
  VkInstanceCreateInfo portable = info;
  portable.flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
  portable.enabledExtensionCount = 1;
  portable.ppEnabledExtensionNames = &portability;
  const VkResult result = create_instance(&portable, nullptr, &instance.handle);
  return result == VK_ERROR_EXTENSION_NOT_PRESENT ? create_instance(&info, nullptr, &instance.handle) : result;
}

}  // namespace

Instance::Instance() {
  std::string error;
  const auto loader = os::Library::open(os::vulkan_loader_file(), error);
  if (!loader || !loader->find("vkGetInstanceProcAddr", find)) {
    fail(Status::kNoDevice, "No Vulkan loader was found ({}). {}", error, kInstallDriver);
  }
  loader_path = loader->path();
  if (const VkResult result = create(*this); result != VK_SUCCESS) {
    fail(Status::kNoDevice, "Starting Vulkan ({}) gave {}. {}", loader_path, result_name(result), kInstallDriver);
  }
  bool complete = true;
#define DEVMAT_X(name) complete &= (name = reinterpret_cast<PFN_##name>(find(handle, #name))) != nullptr;
  DEVMAT_VULKAN_INSTANCE_SYMBOLS(DEVMAT_X)
#undef DEVMAT_X
  uint32_t count = 0;
  if (complete && vkEnumeratePhysicalDevices(handle, &count, nullptr) == VK_SUCCESS) {
    physical_devices.resize(count);
    if (vkEnumeratePhysicalDevices(handle, &count, physical_devices.data()) < 0) count = 0;
    physical_devices.resize(count);
  }
  if (!physical_devices.empty()) return;
  vkDestroyInstance(handle, nullptr);
  fail(Status::kNoDevice, "Vulkan ({}) {}. {}", loader_path, complete ? "shows no device" : "is older than 1.1",
       kInstallDriver);
}

std::string result_name(VkResult result) {
  const char* name = "an error";
#define DEVMAT_X(code) \
  if (result == VK_ERROR_##code) name = "VK_ERROR_" #code;
  DEVMAT_X(OUT_OF_HOST_MEMORY)
  DEVMAT_X(OUT_OF_DEVICE_MEMORY)
  DEVMAT_X(INITIALIZATION_FAILED)
  DEVMAT_X(DEVICE_LOST)
  DEVMAT_X(MEMORY_MAP_FAILED)
  DEVMAT_X(LAYER_NOT_PRESENT)
  DEVMAT_X(FEATURE_NOT_PRESENT)
  DEVMAT_X(INCOMPATIBLE_DRIVER)
  DEVMAT_X(TOO_MANY_OBJECTS)
#undef DEVMAT_X
  return format("{} ({})", name, static_cast<int>(result));
}

}  // namespace devmat::vulkan
