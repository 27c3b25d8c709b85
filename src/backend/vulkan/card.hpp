#pragma once

#include "backend/vulkan/queue.hpp"
#include "core/memory/allocator.hpp"

namespace devmat::vulkan {

// The cache over one of a device's heaps.
class HeapAllocator final : public Allocator {
 public:
  HeapAllocator(Context& context, Heap::Kind kind) noexcept;

  Heap& heap() noexcept { return heap_; }

 private:
  void* acquire(size_t bytes) override { return heap_.acquire(bytes); }
  void give_back(void* data) noexcept override { heap_.give_back(data); }
  std::string name() const override;
  size_t capacity() const override;

  Context& context_;
  const Heap::Kind kind_;
  Heap heap_;
};

class Card final : public Backend {
 public:
  Card(int32_t index, const Instance& instance, VkPhysicalDevice handle);

  std::optional<Property> property(std::string_view key) override;
  std::vector<ProcessMemory> processes() override;
  Allocator& allocator() override { return allocator_; }
  Allocator& pinned_allocator() override { return pinned_allocator_; }
  void* allocate_mapped(size_t bytes) override;
  void check_pointer(const void* data) override;
  Stream& default_stream() override;
  Ref<Stream> create_stream(const StreamOptions& options) override;
  Ref<Stream> wrap_stream(void* native) override;
  void block() override { queue().wait_for(queue().last_batch()); }
  bool runs(const Command& command) override;
  size_t scratch_bytes(const Command& command) override;

  const PhysicalDevice& physical() const noexcept { return physical_; }
  Context& context() noexcept { return context_; }
  bool may_work() const noexcept { return physical_.lacks.empty() && context_.alive(); }
  // Starts the device on first use.
  Queue& queue();
  // Before the driver unloads, at exit.
  void close() noexcept;

  Location on_device(const void* data) { return allocator_.heap().locate(data).value(); }
  Location on_host(const void* data) { return pinned_allocator_.heap().locate(data).value(); }

  // Pools of one timestamp, which events borrow.
  VkQueryPool take_query();
  void keep_query(VkQueryPool pool) noexcept;

 private:
  PhysicalDevice physical_;
  Context context_;
  HeapAllocator allocator_{context_, Heap::kDevice};
  HeapAllocator pinned_allocator_{context_, Heap::kHost};
  os::Lazy<Queue> queue_;
  os::Lazy<Stream> default_stream_;

  os::Mutex queries_mutex_;
  std::vector<VkQueryPool> spare_queries_;
  size_t queries_ = 0;
};

}  // namespace devmat::vulkan
