#pragma once

#include <array>

#include "backend/cuda/driver/context.hpp"
#include "core/streams/event.hpp"

namespace devmat::cuda {

class Card;

// Untimed events that are ready for reuse, since every transfer records one.
class EventPool {
 public:
  // Null if there is none.
  CUevent take() noexcept;
  // False if the pool is full.
  bool keep(CUevent event) noexcept;

 private:
  os::Mutex mutex_;
  std::array<CUevent, 256> events_{};
  size_t count_ = 0;
};

class CudaEvent final : public Event {
 public:
  // Needs the context to be current.
  static Ref<Event> record(Card& card, CUstream stream, bool timed);

  CUevent handle() const noexcept { return handle_; }
  bool done() override;
  double seconds_since(Event& start) override;

 private:
  CudaEvent(Card& card, bool timed) noexcept;
  ~CudaEvent() override;
  void block() override;

  Card& card_;
  CUevent handle_ = nullptr;
  bool timed_;
  std::atomic<bool> seen_done_{false};
};

}  // namespace devmat::cuda
