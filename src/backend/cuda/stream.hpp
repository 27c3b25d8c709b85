#pragma once

#include <algorithm>
#include <type_traits>

#include "backend/cuda/card.hpp"
#include "core/streams/stream.hpp"

namespace devmat::cuda {

class CudaStream final : public Stream {
 public:
  static Ref<CudaStream> create(Card& card, const StreamOptions& options);
  // The legacy stream, the per-thread stream, or the caller's.
  static Ref<CudaStream> borrow(Card& card, CUstream handle);

  Card& card() const noexcept { return card_; }
  Context& context() const noexcept { return card_.context(); }
  CUstream handle() const noexcept { return handle_; }
  const StreamOptions& options() const noexcept { return options_; }
  void* native_handle() const noexcept override { return handle_; }

  // What follows is for execute(), which runs with the stream locked and its context current.

  // Launches a kernel of kernels/, on a one-dimensional grid of at least one block.
  template <class Argument>
  void launch(const char* kernel, int64_t blocks, int threads, const Argument& argument) {
    static_assert(std::is_trivially_copyable_v<Argument>);
    launch_kernel(kernel, blocks, threads, &argument);
  }
  // Blocks for a grid-stride loop: as many as there is work for, up to a few rounds of the whole card.
  int64_t blocks_for(int64_t items, int64_t items_per_block) const {
    return std::clamp<int64_t>((items + items_per_block - 1) / items_per_block, 1,
                               context().info().multiprocessors * 32);
  }

  // The running command's: see Resources.
  std::span<std::byte> scratch() const noexcept { return resources_.scratch; }
  Fault* fault() const noexcept { return resources_.fault; }
  // A handle that is bound to this stream and to `workspace`. The card must have cuBLAS.
  cublasContext* blas(std::span<std::byte> workspace);
  FusedGemm& fused_gemm();
  // Makes the handles of both, which a capture cannot.
  void prepare_blas();

  void run(const Command& command, const Resources& resources) override;
  Ref<Event> record(bool timed) override;
  void queue_wait(Event& event) override;

 private:
  CudaStream(Card& card, Kind kind, CUstream handle, const StreamOptions& options) noexcept;
  ~CudaStream() override;

  void launch_kernel(const char* kernel, int64_t blocks, int threads, const void* argument);
  void refuse_if_captured();
  // An event after all our work here, or nothing if that work has ended.
  Ref<Event> end_of_work() noexcept;

  void require_available() override;
  void on_close() noexcept override;
  bool query() override;
  void block() override;
  Ref<Graph> compile(Recording recording) override;

  Card& card_;
  CUstream handle_;
  const StreamOptions options_;
  Resources resources_;
  ResourcePool<BlasHandles>::Entry* handles_ = nullptr;
  bool blas_bound_ = false;
  std::span<std::byte> bound_workspace_;
};

}  // namespace devmat::cuda
