#include "os/mutex.hpp"

#include <pthread.h>

#include <chrono>
#include <thread>

namespace devmat::os {
namespace {

// A gate in front of all locks: fork closes it and waits for those inside to leave. This covers any number of locks
// without knowing their order.
constexpr uint32_t kClosed = 1U << 31;
constinit std::atomic<uint32_t> gate{0};  // kClosed, plus the number of threads that hold a lock
constinit std::atomic<uint32_t> generation{0};
constinit thread_local uint32_t locks_held = 0;

void pause() noexcept { std::this_thread::sleep_for(std::chrono::microseconds(50)); }

void enter() noexcept {
  while ((gate.fetch_add(1, std::memory_order_acquire) & kClosed) != 0) {
    gate.fetch_sub(1, std::memory_order_relaxed);
    while ((gate.load(std::memory_order_relaxed) & kClosed) != 0) pause();
  }
}

// The forking thread counts as inside, so that other libraries' fork handlers may call us.
void before_fork() noexcept {
  const uint32_t own = locks_held++ > 0 ? 1 : 0;
  while ((gate.fetch_or(kClosed, std::memory_order_acquire) & kClosed) != 0) pause();
  while (gate.load(std::memory_order_acquire) != (kClosed | own)) pause();
}

void after_fork_in_parent() noexcept {
  --locks_held;
  gate.fetch_and(~kClosed, std::memory_order_release);
}

void after_fork_in_child() noexcept {
  generation.fetch_add(1, std::memory_order_relaxed);
  gate.store(--locks_held > 0 ? 1 : 0, std::memory_order_release);
}

[[gnu::constructor]] void install_fork_handlers() noexcept {
  pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

}  // namespace

void Mutex::lock() noexcept {
  if (locks_held++ == 0) enter();
  mutex_.lock();
}

void Mutex::unlock() noexcept {
  mutex_.unlock();
  if (--locks_held == 0) gate.fetch_sub(1, std::memory_order_release);
}

uint32_t fork_generation() noexcept { return generation.load(std::memory_order_relaxed); }

}  // namespace devmat::os
