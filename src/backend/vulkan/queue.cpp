#include "backend/vulkan/queue.hpp"

#include <algorithm>
#include <cstring>

namespace devmat::vulkan {
namespace {

constexpr int64_t kMostGroups = 65535;  // all that Vulkan promises
// A desktop's watchdog resets a GPU that spends two seconds on one submission. This is a tenth of one on a slow GPU.
constexpr int64_t kMostCost = int64_t{1} << 32;
// Work of this size is worth starting before the host asks.
constexpr int64_t kSubmitCost = int64_t{1} << 22;

constexpr VkPipelineStageFlags kStages = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
constexpr VkAccessFlags kWrites = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
constexpr VkAccessFlags kReads = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT;

void barrier(Context& context, VkCommandBuffer commands, VkPipelineStageFlags stages, VkAccessFlags accesses) {
  auto memory = DEVMAT_VK_STRUCT(VkMemoryBarrier, MEMORY_BARRIER);
  memory.srcAccessMask = kWrites;
  memory.dstAccessMask = accesses;
  context.vkCmdPipelineBarrier(commands, kStages, stages, 0, 1, &memory, 0, nullptr, 0, nullptr);
}

VkDescriptorSet describe(Context& context, VkDescriptorSetLayout layout, const Location& arguments) {
  const VkDescriptorPoolSize size{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, 1};
  auto pool = DEVMAT_VK_STRUCT(VkDescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO);
  pool.maxSets = 1;
  pool.poolSizeCount = 1;
  pool.pPoolSizes = &size;
  auto request = DEVMAT_VK_STRUCT(VkDescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO);
  DEVMAT_VK(context, vkCreateDescriptorPool, context.handle(), &pool, nullptr, &request.descriptorPool);
  request.descriptorSetCount = 1;
  request.pSetLayouts = &layout;
  auto write = DEVMAT_VK_STRUCT(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET);
  DEVMAT_VK(context, vkAllocateDescriptorSets, context.handle(), &request, &write.dstSet);
  const VkDescriptorBufferInfo slot{arguments.buffer, arguments.offset, Queue::kMostArgumentBytes};
  write.descriptorCount = 1;
  write.descriptorType = size.type;
  write.pBufferInfo = &slot;
  context.vkUpdateDescriptorSets(context.handle(), 1, &write, 0, nullptr);
  return write.dstSet;
}

}  // namespace

Queue::Queue(Context& context, Heap& host) : context_(context), pipelines_(context) {
  VkDevice device = context.handle();
  context.vkGetDeviceQueue(device, context.physical().queue_family, 0, &handle_);
  auto kind = DEVMAT_VK_STRUCT(VkSemaphoreTypeCreateInfo, SEMAPHORE_TYPE_CREATE_INFO);
  kind.semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE;
  auto semaphore = DEVMAT_VK_STRUCT(VkSemaphoreCreateInfo, SEMAPHORE_CREATE_INFO);
  semaphore.pNext = &kind;
  DEVMAT_VK(context, vkCreateSemaphore, device, &semaphore, nullptr, &timeline_);

  auto pool = DEVMAT_VK_STRUCT(VkCommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO);
  pool.flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT;
  pool.queueFamilyIndex = context.physical().queue_family;
  auto request = DEVMAT_VK_STRUCT(VkCommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO);
  DEVMAT_VK(context, vkCreateCommandPool, device, &pool, nullptr, &request.commandPool);
  request.commandBufferCount = 1;
  for (Batch& batch : batches_) DEVMAT_VK(context, vkAllocateCommandBuffers, device, &request, &batch.commands);

  arguments_ = static_cast<std::byte*>(host.acquire(kMostArgumentBytes * kBatches * kMostCommands));
  if (arguments_ == nullptr) context.check(VK_ERROR_OUT_OF_HOST_MEMORY, "vkAllocateMemory");
  arguments_set_ = describe(context, pipelines_.set_layout(), host.locate(arguments_).value());
}

Queue::Batch& Queue::begin_command() {
  context_.require_alive();
  Batch& batch = batches_[open_ % kBatches];
  if (batch.count == 0) {
    if (open_ > kBatches) block_until(open_ - kBatches);  // the host is too far ahead
    auto begin = DEVMAT_VK_STRUCT(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO);
    begin.flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
    DEVMAT_VK(context_, vkBeginCommandBuffer, batch.commands, &begin);
  }
  barrier(context_, batch.commands, kStages, kReads | kWrites);
  return batch;
}

void Queue::end_command(int64_t cost) {
  Batch& batch = batches_[open_ % kBatches];
  batch.cost += cost;
  if (++batch.count == kMostCommands || batch.cost >= kSubmitCost) submit();
}

void Queue::submit() {
  Batch& batch = batches_[open_ % kBatches];
  barrier(context_, batch.commands, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT);
  auto number = DEVMAT_VK_STRUCT(VkTimelineSemaphoreSubmitInfo, TIMELINE_SEMAPHORE_SUBMIT_INFO);
  number.signalSemaphoreValueCount = 1;
  number.pSignalSemaphoreValues = &open_;
  auto info = DEVMAT_VK_STRUCT(VkSubmitInfo, SUBMIT_INFO);
  info.pNext = &number;
  info.commandBufferCount = 1;
  info.pCommandBuffers = &batch.commands;
  info.signalSemaphoreCount = 1;
  info.pSignalSemaphores = &timeline_;
  VkResult result = context_.vkEndCommandBuffer(batch.commands);
  if (result == VK_SUCCESS) result = context_.vkQueueSubmit(handle_, 1, &info, VK_NULL_HANDLE);
  // The calls that filled the batch have returned, so no later result could be trusted.
  if (result != VK_SUCCESS) context_.lose(result);
  context_.require_alive();
  batch.count = 0;
  batch.cost = 0;
  ++open_;
}

void Queue::dispatch(const Kernel& kernel, std::span<const uint64_t> arguments, int64_t groups, int64_t cost) {
  context_.require_alive();
  VkPipeline pipeline = pipelines_.get(kernel);
  const int64_t step = std::clamp<int64_t>(kMostCost / std::max<int64_t>(cost, 1), 1, kMostGroups);
  const os::Lock lock(mutex_);
  for (int64_t first = 0; first < groups; first += step) {
    const Batch& batch = begin_command();
    const auto slot = static_cast<uint32_t>((open_ % kBatches * kMostCommands + batch.count) * kMostArgumentBytes);
    std::memcpy(arguments_ + slot, arguments.data(), arguments.size_bytes());
    const int64_t count = std::min(step, groups - first);
    context_.vkCmdBindPipeline(batch.commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    context_.vkCmdBindDescriptorSets(batch.commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipelines_.layout(), 0, 1,
                                     &arguments_set_, 1, &slot);
    context_.vkCmdPushConstants(batch.commands, pipelines_.layout(), VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(first),
                                &first);
    context_.vkCmdDispatch(batch.commands, static_cast<uint32_t>(count), 1, 1);
    end_command(count * cost);
  }
}

void Queue::copy(const Location& to, const Location& from, size_t bytes) {
  const VkBufferCopy region{from.offset, to.offset, bytes};
  const os::Lock lock(mutex_);
  context_.vkCmdCopyBuffer(begin_command().commands, from.buffer, to.buffer, 1, &region);
  end_command(static_cast<int64_t>(bytes));
}

void Queue::write_timestamp(VkQueryPool pool) {
  const os::Lock lock(mutex_);
  VkCommandBuffer commands = begin_command().commands;
  context_.vkCmdResetQueryPool(commands, pool, 0, 1);
  context_.vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, 0);
  end_command(kSubmitCost);  // now, or it would not tell when it was recorded
}

uint64_t Queue::last_batch() {
  context_.require_alive();
  const os::Lock lock(mutex_);
  return batches_[open_ % kBatches].count > 0 ? open_ : open_ - 1;
}

void Queue::submit_through(uint64_t batch) {
  context_.require_alive();
  const os::Lock lock(mutex_);
  if (batch == open_) submit();
}

bool Queue::has_ended(uint64_t batch) {
  submit_through(batch);
  uint64_t ended = 0;
  DEVMAT_VK(context_, vkGetSemaphoreCounterValue, context_.handle(), timeline_, &ended);
  return ended >= batch;
}

void Queue::wait_for(uint64_t batch) {
  submit_through(batch);
  block_until(batch);
}

void Queue::block_until(uint64_t batch) {
  auto info = DEVMAT_VK_STRUCT(VkSemaphoreWaitInfo, SEMAPHORE_WAIT_INFO);
  info.semaphoreCount = 1;
  info.pSemaphores = &timeline_;
  info.pValues = &batch;
  DEVMAT_VK(context_, vkWaitSemaphores, context_.handle(), &info, UINT64_MAX);
}

void Queue::close() noexcept {
  if (!context_.alive()) return;
  const os::Lock lock(mutex_);
  try {
    block_until(open_ - 1);
  } catch (const std::exception&) {  // the device is lost, so nothing runs
  }
  context_.lose(VK_ERROR_DEVICE_LOST);
}

}  // namespace devmat::vulkan
