#pragma once

#include "backend/cuda/driver/context.hpp"
#include "core/memory/allocator.hpp"

namespace devmat::cuda {

class DeviceAllocator final : public Allocator {
 public:
  explicit DeviceAllocator(Context& context) noexcept;

 private:
  void* acquire(size_t bytes) override;
  void give_back(void* data) noexcept override;
  std::string name() const override;
  size_t capacity() const override;

  Context& context_;
};

// Host memory that every card can reach, through the same pointer.
class PinnedAllocator final : public Allocator {
 public:
  explicit PinnedAllocator(Context& context) noexcept;

  void* acquire(size_t bytes) override;

 private:
  void give_back(void* data) noexcept override;
  std::string name() const override;
  size_t capacity() const override;

  Context& context_;
};

}  // namespace devmat::cuda
