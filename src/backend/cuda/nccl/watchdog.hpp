#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <optional>

#include "backend/cuda/card.hpp"
#include "backend/cuda/nccl/nccl_api.hpp"
#include "core/collective.hpp"

namespace devmat::cuda::nccl {

// Throws unless the call has succeeded or is in progress.
void check(const Api& api, int result, const char* call);

// Owns a group's communicators, one for each local card. When a rank fails, NCCL's kernels spin for ever, and with them
// every wait behind them; so a thread polls the queued work, and aborts the communicators after an error or a timeout.
class Watchdog {
 public:
  using Call = std::function<int(size_t card, Comm*& comm)>;

  // A queued collective, between two events on each card.
  struct Work {
    std::vector<Ref<Event>> starts;
    std::vector<Ref<Event>> ends;
    std::optional<Patience> patience;  // from when a card was first seen to have reached it
  };

  Watchdog(const Api& api, std::span<Backend* const> cards, double timeout);
  // Waits until the work has ended or timed out.
  ~Watchdog();
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;

  // Makes the call for each card in one NCCL group, and waits until NCCL has taken it. A failure is final.
  void call_each(const char* name, const Call& call);
  void watch(Work work);
  void require_sound();
  void abort() noexcept;

  template <class Steps>
  void give_up_if_throws(Steps&& steps) {
    try {
      steps();
    } catch (const std::exception& error) {
      const os::Lock lock(mutex_);
      give_up(error.what());
      throw;
    }
  }

 private:
  Context& context(size_t card) const;
  void run() noexcept;
  void shut_down() noexcept;
  [[noreturn]] void time_out(const char* step) const;

  // These need mutex_.
  void refuse_if_failed() const;
  void call_in_group(const char* name, const Call& call);
  bool in_progress();
  void inspect() noexcept;
  void give_up(const char* reason) noexcept;

  const Api& api_;
  const std::vector<Backend*> cards_;
  const double timeout_;

  os::Mutex mutex_;  // also keeps two threads out of a communicator; none of the calls under it blocks
  std::condition_variable_any wake_;
  std::vector<Comm*> comms_;
  std::deque<Work> pending_;
  bool closing_ = false;
  bool failed_ = false;
  Alarm::Message reason_{};
  std::thread thread_;
};

}  // namespace devmat::cuda::nccl
