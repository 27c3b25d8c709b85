#pragma once

#include <map>

#include "backend/vulkan/driver/context.hpp"
#include "backend/vulkan/kernels/kernels.hpp"

namespace devmat::vulkan {

// A device's compute pipelines, each built on first need. All have one layout: their arguments in a dynamic uniform
// buffer, and the number of the dispatch's first workgroup as a push constant.
class Pipelines {
 public:
  explicit Pipelines(Context& context);

  VkDescriptorSetLayout set_layout() const noexcept { return set_layout_; }
  VkPipelineLayout layout() const noexcept { return layout_; }
  VkPipeline get(const Kernel& kernel);

 private:
  VkPipeline build(const Kernel& kernel);

  Context& context_;
  VkDescriptorSetLayout set_layout_ = VK_NULL_HANDLE;
  VkPipelineLayout layout_ = VK_NULL_HANDLE;
  os::Mutex mutex_;
  std::map<Kernel, VkPipeline> built_;
};

}  // namespace devmat::vulkan
