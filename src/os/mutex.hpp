#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>

namespace devmat::os {

// The library's only lock. fork() waits until no thread holds one, so a child never inherits a held lock or the
// half-changed state behind it. Never hold one while calling the user's code or waiting for a long time.
class Mutex {
 public:
  constexpr Mutex() noexcept = default;
  void lock() noexcept;
  void unlock() noexcept;

 private:
#ifdef _WIN32
  void* mutex_ = nullptr;  // an SRWLOCK, since MinGW's std::mutex allocates
#else
  std::mutex mutex_;
#endif
};

using Lock = std::lock_guard<Mutex>;

// How many forks separate this process from the one that loaded the library. State that does not survive fork
// (threads, the GPU driver) stores the value and compares it later.
uint32_t fork_generation() noexcept;

// A value made on first use and never destroyed, so that it is there for static destructors at exit. Unlike a
// function's static, it is safe against a fork during its construction. Declare it constinit.
template <class T>
class Lazy {
 public:
  // `make` returns a new T. If it throws, the next call tries again.
  template <class Make>
  T& get(Make&& make) {
    T* value = peek();
    if (value != nullptr) [[likely]] {
      return *value;
    }
    const Lock lock(mutex_);
    if (peek() == nullptr) value_.store(make(), std::memory_order_release);
    return *peek();
  }

  T& get() {
    return get([] { return new T(); });
  }

  // The value, if it has been made.
  T* peek() const noexcept { return value_.load(std::memory_order_acquire); }

 private:
  std::atomic<T*> value_{nullptr};
  Mutex mutex_;
};

}  // namespace devmat::os
