#pragma once

#include <atomic>

#include "backend/vulkan/driver/physical_device.hpp"
#include "core/device.hpp"
#include "os/mutex.hpp"

// Calls a device function that returns a result, and throws if it fails.
#define DEVMAT_VK(context, name, ...) (context).check((context).name(__VA_ARGS__), #name)

namespace devmat::vulkan {

// A logical device, and whether it still works. It is never destroyed.
class Context : public DeviceApi {
 public:
  Context(Device device, const PhysicalDevice& physical) noexcept : device_(device), physical_(physical) {}

  // Makes the logical device, unless that is done. Throws the reason if it cannot.
  void start();

  Device device() const noexcept { return device_; }
  const PhysicalDevice& physical() const noexcept { return physical_; }
  VkDevice handle() const noexcept { return handle_; }

  // Not after a loss, in a forked child, or once the process is exiting.
  bool alive() const noexcept {
    return loss_.load(std::memory_order_acquire) == VK_SUCCESS && generation_ == os::fork_generation();
  }
  void require_alive() const;
  void check(VkResult result, const char* call);
  // For a failure that leaves accepted work undone.
  void lose(VkResult result) noexcept;

 private:
  Device device_;
  const PhysicalDevice& physical_;
  VkDevice handle_ = VK_NULL_HANDLE;
  std::atomic<VkResult> loss_{VK_SUCCESS};
  const uint32_t generation_ = os::fork_generation();
};

}  // namespace devmat::vulkan
