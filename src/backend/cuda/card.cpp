#include "backend/cuda/card.hpp"

#include "backend/cuda/blas/cublas.hpp"
#include "backend/cuda/kernels/fatbin.hpp"
#include "backend/cuda/ops/execute.hpp"
#include "backend/cuda/stream.hpp"
#include "core/error.hpp"

namespace devmat::cuda {

Card::Card(int32_t ordinal) noexcept : Backend(Device::of(PlatformId::kCuda, ordinal)), context_(device()) {}

Stream& Card::default_stream() {
  context_.require_alive();
  return default_stream_.get([&] {
    try {
      context_.start();
    } catch (const Error&) {
      start_failed_ = true;  // the next call tries again, since a full or busy card may recover
      throw;
    }
    start_failed_ = false;
    return CudaStream::borrow(*this, CU_STREAM_LEGACY).detach();
  });
}

bool Card::may_work() {
  try {
    return context_.alive() && !start_failed_ && context_.info().architecture >= oldest_architecture();
  } catch (const Error&) {
    return false;
  }
}

Ref<Stream> Card::create_stream(const StreamOptions& options) {
  default_stream();
  return CudaStream::create(*this, options);
}

Ref<Stream> Card::wrap_stream(void* native) {
  Stream& legacy = default_stream();
  auto* handle = static_cast<CUstream>(native);
  if (handle == nullptr || handle == CU_STREAM_LEGACY) return Ref(&legacy);
  const ContextScope scope(context_);
  CUcontext owner = nullptr;
  DEVMAT_CU(context_, cuStreamGetCtx, handle, &owner);
  if (owner != context_.handle()) {
    fail(Status::kDeviceMismatch, "the native stream is not of the primary context of {}; wrap it on its own device",
         device());
  }
  return CudaStream::borrow(*this, handle);
}

void Card::check_pointer(const void* data) {
  const ContextScope scope(context_);
  CUpointer_attribute asked[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                                 CU_POINTER_ATTRIBUTE_IS_MANAGED};
  unsigned type = 0;
  int ordinal = -1;
  unsigned managed = 0;
  void* answers[] = {&type, &ordinal, &managed};
  DEVMAT_CU(context_, cuPointerGetAttributes, 3, asked, answers, device_pointer(data));
  if (managed != 0) return;
  if (type != CU_MEMORYTYPE_DEVICE) {
    fail(Status::kDeviceMismatch, "data is not memory of {}; wrap host memory on the CPU, then call devmat_tensor_to()",
         device());
  }
  if (ordinal != device().index()) {
    fail(Status::kDeviceMismatch, "data is memory of {}, not of {}; wrap it there",
         Device::of(PlatformId::kCuda, ordinal), device());
  }
}

void Card::block() {
  default_stream();
  const ContextScope scope(context_);
  const CaptureGate gate = context_.enter_gate(CaptureGate::kWait);
  context_.check(driver().cuCtxSynchronize(), "cuCtxSynchronize");
}

void* Card::allocate_mapped(size_t bytes) {
  void* memory = pinned_allocator_.acquire(bytes);
  if (memory == nullptr) context_.check(CUDA_ERROR_OUT_OF_MEMORY, "cuMemHostAlloc");
  return memory;
}

void Card::enable_peer(Card& other) {
  const uint64_t bit = uint64_t{1} << other.device().index() % 64;
  if ((peers_tried_.load(std::memory_order_relaxed) & bit) != 0) return;
  int possible = 0;
  DEVMAT_CU(context_, cuDeviceCanAccessPeer, &possible, context_.info().handle, other.context_.info().handle);
  const CUresult result = possible != 0 ? driver().cuCtxEnablePeerAccess(other.context_.handle(), 0) : CUDA_SUCCESS;
  // Without it, the driver copies through the host.
  if (result != CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED && result != CUDA_ERROR_PEER_ACCESS_UNSUPPORTED &&
      result != CUDA_ERROR_TOO_MANY_PEERS) {
    context_.check(result, "cuCtxEnablePeerAccess");
  }
  peers_tried_.fetch_or(bit, std::memory_order_relaxed);
}

const Cublas& Card::cublas() { return cublas_for(context_.info().architecture); }

bool Card::runs(const Command& command) {
  return std::visit([&](const auto& which) { return cuda::runs(*this, which); }, command);
}

size_t Card::scratch_bytes(const Command& command) {
  return std::visit([&](const auto& which) { return cuda::scratch_bytes(*this, which); }, command);
}

}  // namespace devmat::cuda
