#pragma once

#include <algorithm>
#include <type_traits>

#include "backend/cuda/card.hpp"
#include "core/stream.hpp"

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

  // Device memory for the length of one command, aligned to 256 bytes; at least kLeastWorkspace of it.
  static constexpr size_t kLeastWorkspace = 4 << 20;
  void* workspace();
  size_t workspace_bytes() const { return context().info().architecture >= 90 ? 32 << 20 : kLeastWorkspace; }
  // A handle that is bound to this stream and its workspace. The card must have cuBLAS.
  cublasContext* blas();
  FusedGemm& fused_gemm();
  // Where kernels note a bad index.
  Fault* fault();

  void run(const Command& command) override;
  Ref<Event> record(bool timed) override;
  void queue_wait(Event& event) override;
  // Makes `stream` the one whose waits report the faults of this stream's kernels.
  void report_faults_on(const Stream& stream) noexcept;

 private:
  CudaStream(Card& card, Kind kind, CUstream handle, const StreamOptions& options) noexcept;
  ~CudaStream() override;

  void launch_kernel(const char* kernel, int64_t blocks, int threads, const void* argument);
  void refuse_if_captured();
  Scratch& scratch();
  // An event after all our work here, or nothing if that work has ended.
  Ref<Event> end_of_work() noexcept;

  void require_available() override;
  void on_close() noexcept override;
  bool query() override;
  void block() override;
  void report_faults() override { card_.report_faults(this); }
  Ref<Graph> compile(Recording recording) override;

  Card& card_;
  CUstream handle_;
  const StreamOptions options_;
  Loans<Scratch>::Loan* scratch_ = nullptr;
  Loans<FaultSlot>::Loan* fault_slot_ = nullptr;
  bool blas_bound_ = false;
};

}  // namespace devmat::cuda
