#include "os/thread.hpp"

#include <pthread.h>

namespace devmat::os {

void ThreadSlot::open(void (*destroy)(void*)) noexcept {
  pthread_key_t key{};
  is_open_ = pthread_key_create(&key, destroy) == 0;
  key_ = key;
}

void* ThreadSlot::get() const noexcept {
  return is_open_ ? pthread_getspecific(static_cast<pthread_key_t>(key_)) : nullptr;
}

bool ThreadSlot::set(void* value) const noexcept {
  return is_open_ && pthread_setspecific(static_cast<pthread_key_t>(key_), value) == 0;
}

void sleep_while(std::atomic<int32_t>& word, int32_t value) noexcept { word.wait(value); }

void wake_one(std::atomic<int32_t>& word) noexcept { word.notify_one(); }

void on_fork_in_child(void (*handler)()) noexcept { pthread_atfork(nullptr, nullptr, handler); }

}  // namespace devmat::os
