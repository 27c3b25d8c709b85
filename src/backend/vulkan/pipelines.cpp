#include "backend/vulkan/pipelines.hpp"

#include "core/error.hpp"

namespace devmat::vulkan {
namespace {

// Left alone, a driver may assume that there is no NaN or infinity, and flush subnormal numbers. A module may only ask
// for the controls that its device has, so they are added here and not when it is compiled.
std::vector<uint32_t> with_float_controls(std::span<const uint32_t> code, const PhysicalDevice& device, bool float64) {
  constexpr uint32_t kHeaderWords = 5;
  constexpr uint32_t kOpEntryPoint = 15;
  constexpr uint32_t kOpExecutionMode = 4 << 16 | 16;
  constexpr uint32_t kOpCapability = 2 << 16 | 17;
  struct Control {
    VkBool32 supported;
    uint32_t capability;
    uint32_t mode;
    uint32_t bits;
  };
  const VkPhysicalDeviceVulkan12Properties& has = device.properties12;
  const bool independent = has.denormBehaviorIndependence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL;
  const Control controls[] = {{has.shaderSignedZeroInfNanPreserveFloat32, 4466, 4461, 32},
                              {has.shaderSignedZeroInfNanPreserveFloat64, 4466, 4461, 64},
                              {independent ? has.shaderDenormPreserveFloat32 : VK_FALSE, 4464, 4459, 32},
                              {independent ? has.shaderDenormPreserveFloat64 : VK_FALSE, 4464, 4459, 64}};
  size_t entry = kHeaderWords;
  while ((code[entry] & 0xFFFFU) != kOpEntryPoint) entry += code[entry] >> 16;
  const auto after_entry = static_cast<ptrdiff_t>(entry + (code[entry] >> 16));
  std::vector<uint32_t> capabilities;
  std::vector<uint32_t> words(code.begin(), code.end());
  for (const Control& control : controls) {
    if (control.supported == VK_FALSE || (control.bits == 64 && !float64)) continue;
    words.insert(words.begin() + after_entry, {kOpExecutionMode, code[entry + 2], control.mode, control.bits});
    capabilities.insert(capabilities.end(), {kOpCapability, control.capability});
  }
  words.insert(words.begin() + kHeaderWords, capabilities.begin(), capabilities.end());
  return words;
}

}  // namespace

Pipelines::Pipelines(Context& context) : context_(context) {
  const VkDescriptorSetLayoutBinding binding{0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, 1,
                                             VK_SHADER_STAGE_COMPUTE_BIT, nullptr};
  auto set = DEVMAT_VK_STRUCT(VkDescriptorSetLayoutCreateInfo, DESCRIPTOR_SET_LAYOUT_CREATE_INFO);
  set.bindingCount = 1;
  set.pBindings = &binding;
  DEVMAT_VK(context, vkCreateDescriptorSetLayout, context.handle(), &set, nullptr, &set_layout_);
  const VkPushConstantRange first_group{VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(int64_t)};
  auto info = DEVMAT_VK_STRUCT(VkPipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO);
  info.setLayoutCount = 1;
  info.pSetLayouts = &set_layout_;
  info.pushConstantRangeCount = 1;
  info.pPushConstantRanges = &first_group;
  DEVMAT_VK(context, vkCreatePipelineLayout, context.handle(), &info, nullptr, &layout_);
}

VkPipeline Pipelines::get(const Kernel& kernel) {
  const os::Lock lock(mutex_);
  VkPipeline& pipeline = built_[kernel];
  if (pipeline == VK_NULL_HANDLE) pipeline = build(kernel);
  return pipeline;
}

VkPipeline Pipelines::build(const Kernel& kernel) {
  const std::span<const uint32_t> code = spirv_of(kernel.shader, kernel.variant);
  if (code.empty()) fail(Status::kInternal, "there is no Vulkan kernel {} for this dtype", kernel.shader);
  const std::vector<uint32_t> words =
      with_float_controls(code, context_.physical(), kernel.variant == Variant::kFloat64);
  auto source = DEVMAT_VK_STRUCT(VkShaderModuleCreateInfo, SHADER_MODULE_CREATE_INFO);
  source.codeSize = words.size() * sizeof(uint32_t);
  source.pCode = words.data();
  VkShaderModule module = VK_NULL_HANDLE;
  DEVMAT_VK(context_, vkCreateShaderModule, context_.handle(), &source, nullptr, &module);

  std::array<VkSpecializationMapEntry, kConstants> entries{};
  for (uint32_t i = 0; i < kConstants; ++i) entries[i] = {i, i * uint32_t{sizeof(int32_t)}, sizeof(int32_t)};
  const VkSpecializationInfo constants{kConstants, entries.data(), sizeof(kernel.constants), kernel.constants.data()};
  auto info = DEVMAT_VK_STRUCT(VkComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO);
  info.stage = DEVMAT_VK_STRUCT(VkPipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO);
  info.stage.stage = VK_SHADER_STAGE_COMPUTE_BIT;
  if (kernel.variant == Variant::kCooperative)
    info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
  info.stage.module = module;
  info.stage.pName = "main";
  info.stage.pSpecializationInfo = &constants;
  info.layout = layout_;
  VkPipeline pipeline = VK_NULL_HANDLE;
  const VkResult result =
      context_.vkCreateComputePipelines(context_.handle(), VK_NULL_HANDLE, 1, &info, nullptr, &pipeline);
  context_.vkDestroyShaderModule(context_.handle(), module, nullptr);
  context_.check(result, "vkCreateComputePipelines");
  return pipeline;
}

}  // namespace devmat::vulkan
