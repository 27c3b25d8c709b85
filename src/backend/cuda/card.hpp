#pragma once

#include "backend/cuda/driver/context.hpp"
#include "backend/cuda/event.hpp"
#include "backend/cuda/memory.hpp"
#include "backend/cuda/peer_waits.hpp"
#include "backend/cuda/resource_pool.hpp"

struct cublasContext;

namespace devmat::cuda {

struct Cublas;
class FusedGemm;

// One stream's cuBLAS handles, each made on first use.
struct BlasHandles {
  cublasContext* blas = nullptr;
  FusedGemm* fused_gemm = nullptr;
};

// One GPU.
class Card final : public Backend {
 public:
  explicit Card(int32_t ordinal) noexcept;

  Context& context() noexcept { return context_; }
  EventPool& events() noexcept { return events_; }
  ResourcePool<BlasHandles>& blas_handles() noexcept { return blas_handles_; }
  PeerWaits& peer_waits() noexcept { return peer_waits_; }
  const Cublas& cublas();
  int64_t multiprocessors() { return context_.info().multiprocessors; }
  // False once it is known not to.
  bool may_work();
  // Lets this card's copies read the other's memory directly, if the machine allows. Needs our context to be current.
  void enable_peer(Card& other);

  std::optional<Property> property(std::string_view key) override;
  std::vector<ProcessMemory> processes() override;
  DeviceAllocator& allocator() override { return allocator_; }
  PinnedAllocator& pinned_allocator() override { return pinned_allocator_; }
  void* allocate_mapped(size_t bytes) override;
  void check_pointer(const void* data) override;
  Stream& default_stream() override;
  Ref<Stream> create_stream(const StreamOptions& options) override;
  Ref<Stream> wrap_stream(void* native) override;
  void block() override;
  void check_peers() override { peer_waits_.check(); }
  bool is_peer(Device other) const noexcept override { return other.platform() == PlatformId::kCuda; }
  bool runs(const Command& command) override;
  size_t scratch_bytes(const Command& command) override;

 private:
  std::string uuid();
  int64_t free_memory();

  Context context_;
  DeviceAllocator allocator_{context_};
  PinnedAllocator pinned_allocator_{context_};
  EventPool events_;
  ResourcePool<BlasHandles> blas_handles_;
  PeerWaits peer_waits_{*this};
  os::Lazy<Stream> default_stream_;
  std::atomic<bool> start_failed_{false};
  std::atomic<uint64_t> peers_tried_{0};
};

}  // namespace devmat::cuda
