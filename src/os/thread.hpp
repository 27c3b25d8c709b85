#pragma once

#include <atomic>
#include <cstdint>

namespace devmat::os {

// A pointer for each thread. Unlike a thread_local object, it cannot abort when memory is short, and it is still there
// for calls from static destructors. Declare it constinit, and open it when the library loads.
class ThreadSlot {
 public:
  // `destroy` gets the pointer of each thread that ends. If the system has no slot to give, set() will fail.
  void open(void (*destroy)(void*)) noexcept;
  void* get() const noexcept;
  bool set(void* value) const noexcept;

 private:
  uintptr_t key_ = 0;
  bool is_open_ = false;
};

// Sleeps while `word` holds `value`, until wake_one(). It may return early.
void sleep_while(std::atomic<int32_t>& word, int32_t value) noexcept;
void wake_one(std::atomic<int32_t>& word) noexcept;

// Has `handler` called in the child after each fork, on systems that fork.
void on_fork_in_child(void (*handler)()) noexcept;

}  // namespace devmat::os
