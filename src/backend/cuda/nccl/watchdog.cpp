#include "backend/cuda/nccl/watchdog.hpp"

#include <algorithm>
#include <cstdio>
#include <system_error>

#include "core/error.hpp"

namespace devmat::cuda::nccl {
namespace {

constexpr std::chrono::microseconds kPeriod(10000);
constexpr std::chrono::microseconds kClosingPeriod(200);  // the caller is waiting

bool is_done(const Ref<Event>& event) { return event->done(); }

}  // namespace

void check(const Api& api, int result, const char* call) {
  if (result == ncclSuccess || result == ncclInProgress) return;
  fail(Status::kCommunication, "{} gave NCCL error {} ({}); NCCL_DEBUG=WARN shows why, and DEVMAT_NCCL=off avoids NCCL",
       call, result, api.ncclGetErrorString(result));
}

Watchdog::Watchdog(const Api& api, std::span<Backend* const> cards, double timeout)
    : api_(api), cards_(cards.begin(), cards.end()), timeout_(timeout), comms_(cards.size()) {
  try {
    thread_ = std::thread([this] { run(); });
  } catch (const std::system_error& error) {
    fail(Status::kOutOfMemory, "cannot start the thread that watches NCCL ({}); raise the limit on threads",
         error.what());
  }
}

Watchdog::~Watchdog() {
  {
    const os::Lock lock(mutex_);
    closing_ = true;
  }
  wake_.notify_one();
  thread_.join();
}

void Watchdog::time_out(const char* step) const {
  fail(Status::kCommunication,
       "{} timed out after {} s of waiting for the other ranks: one has failed, is slow, or makes other calls; end the "
       "job (MPI_Abort), or raise the group's timeout",
       step, timeout_);
}

void Watchdog::refuse_if_failed() const {
  if (failed_) fail(Status::kCommunication, "the group has failed, and can only be released: {}", reason_.data());
}

void Watchdog::require_sound() {
  const os::Lock lock(mutex_);
  refuse_if_failed();
}

Context& Watchdog::context(size_t card) const { return static_cast<Card&>(*cards_[card]).context(); }

// NCCL sets the thread's device, so each call that might is made inside a scope that restores it.
void Watchdog::call_in_group(const char* name, const Call& call) {
  const ContextScope outer(context(0));
  check(api_, api_.ncclGroupStart(), "ncclGroupStart");
  try {
    for (size_t i = 0; i < cards_.size(); ++i) {
      const ContextScope scope(context(i));
      check(api_, call(i, comms_[i]), name);
    }
  } catch (...) {
    api_.ncclGroupEnd();  // or this thread's later calls would all join the group
    throw;
  }
  check(api_, api_.ncclGroupEnd(), name);
}

bool Watchdog::in_progress() {
  bool any = false;
  for (Comm* comm : comms_) {
    int state = ncclSuccess;
    check(api_, api_.ncclCommGetAsyncError(comm, &state), "ncclCommGetAsyncError");
    check(api_, state, "a communicator");
    any |= state == ncclInProgress;
  }
  return any;
}

void Watchdog::call_each(const char* name, const Call& call) {
  give_up_if_throws([&] {
    const Patience patience(timeout_);
    for (bool called = false;; called = true, patience.pause()) {
      const bool last_chance = patience.spent();
      const os::Lock lock(mutex_);
      refuse_if_failed();
      try {
        if (!called) call_in_group(name, call);
        if (!in_progress()) return;
      } catch (const Error&) {
        for (size_t i = 0; i < cards_.size(); ++i) {
          const ContextScope scope(context(i));
          context(i).look_for_permanent_fault();
        }
        throw;
      }
      if (last_chance) time_out(name);
    }
  });
}

void Watchdog::watch(Work work) {
  const os::Lock lock(mutex_);
  refuse_if_failed();
  pending_.push_back(std::move(work));
  if (pending_.size() == 1) wake_.notify_one();
}

void Watchdog::abort() noexcept {
  const os::Lock lock(mutex_);
  inspect();  // work that has ended needs no alarm
  give_up("it was aborted");
}

// The alarm comes before the abort, which lets the waits return.
void Watchdog::give_up(const char* reason) noexcept {
  if (failed_) return;
  failed_ = true;
  snprintf(reason_.data(), reason_.size(), "%s", reason);
  if (!pending_.empty()) {
    for (Backend* card : cards_) {
      card->alarm().raise(Status::kCommunication, "a queued collective was given up, and its results are undefined",
                          reason);
    }
  }
  wake_.notify_one();
}

// The clock starts when a collective does, so that long work queued ahead of it does not count.
void Watchdog::inspect() noexcept {
  try {
    for (; !failed_ && !pending_.empty(); pending_.pop_front()) {
      Work& work = pending_.front();
      const bool last_chance = work.patience && work.patience->spent();
      if (std::count_if(work.ends.begin(), work.ends.end(), is_done) == std::ssize(work.ends)) continue;
      in_progress();
      if (last_chance) time_out("a collective");
      if (!work.patience && std::any_of(work.starts.begin(), work.starts.end(), is_done))
        work.patience.emplace(timeout_);
      return;
    }
  } catch (const std::exception& error) {
    give_up(error.what());
  }
}

// NOLINTNEXTLINE(bugprone-exception-escape): the driver is loaded by now
void Watchdog::run() noexcept {
  // Freeing a communicator's memory must not offend another thread's capture.
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
  driver().cuThreadExchangeStreamCaptureMode(&mode);
  {
    std::unique_lock lock(mutex_);
    while (!failed_ && !(closing_ && pending_.empty())) {
      if (pending_.empty()) {
        wake_.wait(lock);
      } else {
        wake_.wait_for(lock, closing_ ? kClosingPeriod : kPeriod);
        inspect();
      }
    }
  }
  shut_down();
}

// Once the group has failed or is closing, no other thread touches the communicators.
void Watchdog::shut_down() noexcept {
  bool flushed = std::count(comms_.begin(), comms_.end(), nullptr) == 0;
  try {
    if (flushed) call_each("ncclCommFinalize", [&](size_t, Comm*& comm) { return api_.ncclCommFinalize(comm); });
  } catch (const std::exception&) {  // it had failed already, or another rank has gone
    flushed = false;
  }
  for (Comm* comm : comms_) {
    if (comm != nullptr) (flushed ? api_.ncclCommDestroy : api_.ncclCommAbort)(comm);
  }
}

}  // namespace devmat::cuda::nccl
