#pragma once

#include <array>
#include <span>

#include "backend/vulkan/heap.hpp"
#include "backend/vulkan/pipelines.hpp"

namespace devmat::vulkan {

// A device's one queue, which all its streams share. Each command waits for the one before, so work on a device is in
// the order of the calls. Commands gather in a batch, which is submitted once it is large, or someone asks about it.
// Batches are numbered by a timeline semaphore.
class Queue {
 public:
  static constexpr size_t kMostArgumentBytes = 1024;

  Queue(Context& context, Heap& host);

  // `cost` is about how many operations a workgroup does.
  void dispatch(const Kernel& kernel, std::span<const uint64_t> arguments, int64_t groups, int64_t cost);
  void copy(const Location& to, const Location& from, size_t bytes);
  void write_timestamp(VkQueryPool pool);

  // The batch that ends all work so far.
  uint64_t last_batch();
  bool has_ended(uint64_t batch);
  void wait_for(uint64_t batch);
  // Waits for what has been submitted, and takes no more.
  void close() noexcept;

 private:
  static constexpr uint32_t kBatches = 16;
  static constexpr int kMostCommands = 64;

  struct Batch {
    VkCommandBuffer commands = VK_NULL_HANDLE;
    int count = 0;
    int64_t cost = 0;
  };

  // These need mutex_.
  Batch& begin_command();
  void end_command(int64_t cost);
  void submit();

  void submit_through(uint64_t batch);
  void block_until(uint64_t batch);

  Context& context_;
  Pipelines pipelines_;
  VkQueue handle_ = VK_NULL_HANDLE;
  VkSemaphore timeline_ = VK_NULL_HANDLE;
  VkDescriptorSet arguments_set_ = VK_NULL_HANDLE;
  std::byte* arguments_ = nullptr;  // a slot for each command of each batch

  os::Mutex mutex_;
  std::array<Batch, kBatches> batches_;
  uint64_t open_ = 1;  // the batch that takes commands
};

}  // namespace devmat::vulkan
