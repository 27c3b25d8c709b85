#include "os/thread.hpp"

#include "os/windows/api.hpp"

namespace devmat::os {

// Only fiber-local storage has destructors, and for a thread with no fibers it is thread-local.
void ThreadSlot::open(void (*destroy)(void*)) noexcept {
  key_ = FlsAlloc(destroy);
  is_open_ = key_ != FLS_OUT_OF_INDEXES;
}

void* ThreadSlot::get() const noexcept { return is_open_ ? FlsGetValue(static_cast<DWORD>(key_)) : nullptr; }

bool ThreadSlot::set(void* value) const noexcept {
  return is_open_ && FlsSetValue(static_cast<DWORD>(key_), value) != 0;
}

void sleep_while(std::atomic<int32_t>& word, int32_t value) noexcept {
  WaitOnAddress(&word, &value, sizeof(value), INFINITE);
}

void wake_one(std::atomic<int32_t>& word) noexcept { WakeByAddressSingle(&word); }

void on_fork_in_child(void (*)()) noexcept {}

}  // namespace devmat::os
