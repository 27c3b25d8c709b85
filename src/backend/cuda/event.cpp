#include "backend/cuda/event.hpp"

#include "backend/cuda/card.hpp"

namespace devmat::cuda {

CUevent EventPool::take() noexcept {
  const os::Lock lock(mutex_);
  return count_ > 0 ? events_[--count_] : nullptr;
}

bool EventPool::keep(CUevent event) noexcept {
  const os::Lock lock(mutex_);
  if (count_ == events_.size()) return false;
  events_[count_++] = event;
  return true;
}

CudaEvent::CudaEvent(Card& card, bool timed) noexcept : Event(card), card_(card), timed_(timed) {}

Ref<Event> CudaEvent::record(Card& card, CUstream stream, bool timed) {
  Context& context = card.context();
  auto event = Ref<CudaEvent>::adopt(new CudaEvent(card, timed));
  CUevent handle = timed ? nullptr : card.events().take();
  if (handle == nullptr) DEVMAT_CU(context, cuEventCreate, &handle, timed ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING);
  event->handle_ = handle;
  DEVMAT_CU(context, cuEventRecord, handle, stream);
  return event;
}

CudaEvent::~CudaEvent() {
  // A stream's wait binds to the record before it, so recording the event again disturbs no one.
  if (handle_ == nullptr || (!timed_ && card_.events().keep(handle_))) return;
  card_.context().clean_up([&] { driver().cuEventDestroy_v2(handle_); });
}

bool CudaEvent::done() {
  if (seen_done_.load(std::memory_order_acquire)) return true;
  const ContextScope scope(card_.context());
  const CUresult result = driver().cuEventQuery(handle_);
  if (result == CUDA_ERROR_NOT_READY) return false;
  card_.context().check(result, "cuEventQuery");
  seen_done_.store(true, std::memory_order_release);
  return true;
}

void CudaEvent::block() {
  const ContextScope scope(card_.context());
  DEVMAT_CU(card_.context(), cuEventSynchronize, handle_);
  seen_done_.store(true, std::memory_order_release);
}

double CudaEvent::seconds_since(Event& start) {
  const ContextScope scope(card_.context());
  float milliseconds = 0;
  DEVMAT_CU(card_.context(), cuEventElapsedTime, &milliseconds, static_cast<CudaEvent&>(start).handle_, handle_);
  return milliseconds / 1e3;
}

}  // namespace devmat::cuda
