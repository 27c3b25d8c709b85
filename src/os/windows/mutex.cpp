#include "os/mutex.hpp"

#include "os/windows/api.hpp"

namespace devmat::os {

static_assert(sizeof(SRWLOCK) == sizeof(void*));

void Mutex::lock() noexcept { AcquireSRWLockExclusive(reinterpret_cast<SRWLOCK*>(&mutex_)); }

void Mutex::unlock() noexcept { ReleaseSRWLockExclusive(reinterpret_cast<SRWLOCK*>(&mutex_)); }

uint32_t fork_generation() noexcept { return 0; }

}  // namespace devmat::os
