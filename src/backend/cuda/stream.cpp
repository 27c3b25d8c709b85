#include "backend/cuda/stream.hpp"

#include "backend/cuda/blas/cublas.hpp"
#include "backend/cuda/blas/fused_gemm.hpp"
#include "backend/cuda/graph.hpp"
#include "backend/cuda/ops/execute.hpp"
#include "core/error.hpp"

namespace devmat::cuda {

CudaStream::CudaStream(Card& card, Kind kind, CUstream handle, const StreamOptions& options) noexcept
    : Stream(card, kind), card_(card), handle_(handle), options_(options) {}

Ref<CudaStream> CudaStream::create(Card& card, const StreamOptions& options) {
  const ContextScope scope(card.context());
  auto stream = Ref<CudaStream>::adopt(new CudaStream(card, Kind::kOwn, nullptr, options));
  CUstream handle = nullptr;
  DEVMAT_CU(card.context(), cuStreamCreate, &handle, CU_STREAM_NON_BLOCKING);
  stream->handle_ = handle;
  return stream;
}

Ref<CudaStream> CudaStream::borrow(Card& card, CUstream handle) {
  const Kind kind = handle == CU_STREAM_LEGACY       ? Kind::kOwn
                    : handle == CU_STREAM_PER_THREAD ? Kind::kPerThread
                                                     : Kind::kForeign;
  return Ref<CudaStream>::adopt(new CudaStream(card, kind, handle, {}));
}

CudaStream::~CudaStream() {
  on_close();
  if (kind() == Kind::kOwn && handle_ != nullptr) context().clean_up([&] { driver().cuStreamDestroy_v2(handle_); });
}

void CudaStream::on_close() noexcept {
  // The default stream goes on working without a handle.
  if (handles_ == nullptr || handle_ == CU_STREAM_LEGACY) return;
  card_.blas_handles().give_back(*std::exchange(handles_, nullptr), end_of_work());
  blas_bound_ = false;
}

Ref<Event> CudaStream::end_of_work() noexcept { return kind() == Kind::kOwn ? record_or_wait() : last_event(); }

void CudaStream::prepare_blas() {
  if (blas_bound_) return;
  if (handles_ == nullptr) {
    handles_ = &card_.blas_handles().borrow([&](const auto& entry) {
      if (entry.free_after) queue_wait(*entry.free_after);
      return true;
    });
  }
  const Cublas& api = card_.cublas();
  auto& [blas, fused_gemm] = handles_->item;
  if (blas == nullptr) blas = create_handle(api, card_);
  if (fused_gemm == nullptr) fused_gemm = new FusedGemm(api, context());
  DEVMAT_CUBLAS(api, context(), cublasSetStream_v2, blas, handle_);
  bound_workspace_ = {};  // SetStream drops it
  DEVMAT_CUBLAS(api, context(), cublasSetMathMode, blas, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
  blas_bound_ = true;
}

cublasContext* CudaStream::blas(std::span<std::byte> workspace) {
  prepare_blas();
  cublasContext* blas = handles_->item.blas;
  if (workspace.data() != bound_workspace_.data() || workspace.size() != bound_workspace_.size()) {
    DEVMAT_CUBLAS(card_.cublas(), context(), cublasSetWorkspace_v2, blas, workspace.data(), workspace.size());
    bound_workspace_ = workspace;
  }
  return blas;
}

FusedGemm& CudaStream::fused_gemm() {
  prepare_blas();
  return *handles_->item.fused_gemm;
}

void CudaStream::launch_kernel(const char* kernel, int64_t blocks, int threads, const void* argument) {
  void* arguments[] = {const_cast<void*>(argument)};
  DEVMAT_CU(context(), cuLaunchKernel, context().kernel(kernel), static_cast<unsigned>(blocks), 1, 1, threads, 1, 1, 0,
            handle_, arguments, nullptr);
}

// The caller's graph would replay our work with none of our ordering, on memory that we have since reused.
void CudaStream::refuse_if_captured() {
  if (kind() == Kind::kOwn) return;
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  DEVMAT_CU(context(), cuStreamIsCapturing, handle_, &status);
  if (status == CU_STREAM_CAPTURE_STATUS_NONE) return;
  fail(Status::kState,
       "the wrapped stream is being captured as a CUDA graph, which devmat's work cannot join; end the capture "
       "first, or record with devmat_graph_begin()");
}

void CudaStream::require_available() {
  const ContextScope scope(context());
  refuse_if_captured();
}

void CudaStream::run(const Command& command, const Resources& resources) {
  const ContextScope scope(context());
  resources_ = resources;
  std::visit([&](const auto& which) { execute(*this, which); }, command);
}

Ref<Event> CudaStream::record(bool timed) {
  const ContextScope scope(context());
  refuse_if_captured();
  return CudaEvent::record(card_, handle_, timed);
}

void CudaStream::queue_wait(Event& event) {
  const ContextScope scope(context());
  refuse_if_captured();
  if (auto& owner = static_cast<Card&>(event.backend()); &owner != &card_) {
    owner.context().require_alive();
    card_.peer_waits().add(event);
  }
  DEVMAT_CU(context(), cuStreamWaitEvent, handle_, static_cast<CudaEvent&>(event).handle(), 0);
}

bool CudaStream::query() {
  const ContextScope scope(context());
  refuse_if_captured();
  const CUresult result = driver().cuStreamQuery(handle_);
  if (result != CUDA_ERROR_NOT_READY) context().check(result, "cuStreamQuery");
  return result == CUDA_SUCCESS;
}

void CudaStream::block() {
  const ContextScope scope(context());
  refuse_if_captured();
  DEVMAT_CU(context(), cuStreamSynchronize, handle_);
}

Ref<Graph> CudaStream::compile(Recording recording) { return compile_graph(card_, options_, std::move(recording)); }

}  // namespace devmat::cuda
