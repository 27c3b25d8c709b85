#pragma once

#include <cstdint>
#include <string>

namespace devmat::os {

// How many processors the process can keep busy: the least of its affinity and its container's quota. At least 1.
int32_t usable_processors();

// The tightest CPU quota on the process's control group and its ancestors (version 1 or 2), or on its job in Windows,
// rounded up to whole processors; 0 if there is none. `root` is put before every path that is read.
int32_t processor_quota(const std::string& root = "");

// The processor that the calling thread is on; -1 if the system does not say.
int32_t current_processor() noexcept;

// Moves the calling thread to another processor that it may use, if there is one. Its affinity ends as it was.
void leave_processor() noexcept;

// Starts a detached thread that takes none of the host program's signals and may run wherever the process may, even if
// the calling thread is pinned. Returns false if the system has no thread to give.
bool start_background_thread(void* (*run)(void*), void* argument) noexcept;

}  // namespace devmat::os
