#pragma once

#include <cstdint>

namespace devmat::cpu {

inline constexpr int32_t kMaxThreads = 1024;

// How many threads share a loop, counting its caller. The default is DEVMAT_NUM_THREADS, or else OMP_NUM_THREADS, or
// else what the affinity and the container's quota allow. Fails if DEVMAT_NUM_THREADS is not a count.
int32_t num_threads();

// 0 restores the default, which is worked out anew.
void set_num_threads(int32_t count);

namespace detail {

using TaskFunction = void (*)(const void* closure, int64_t task, int32_t lane);
void run_tasks(int64_t tasks, int32_t lanes, TaskFunction function, const void* closure);

}  // namespace detail

// Calls f(task, lane) once for each task in [0, tasks), on up to `lanes` threads. Calls that run at the same time have
// different lanes, in [0, lanes), so a lane can index scratch memory.
//
// Each thread starts on its own run of neighbouring tasks, then takes over what others have not begun. Any thread may
// run any task, and the caller runs them all if the pool is busy (as in a nested call) or has no threads: a task must
// never wait for another. If tasks throw, one of the exceptions reaches the caller, after every running task has ended.
template <class F>
void parallel_for(int64_t tasks, int32_t lanes, const F& f) {
  if (tasks <= 1 || lanes <= 1) {
    for (int64_t task = 0; task < tasks; ++task) f(task, 0);
    return;
  }
  detail::run_tasks(
      tasks, lanes,
      [](const void* closure, int64_t task, int32_t lane) { (*static_cast<const F*>(closure))(task, lane); }, &f);
}

// Calls f(task) in the same way, on num_threads() threads.
template <class F>
void parallel_for(int64_t tasks, F&& f) {
  parallel_for(tasks, tasks > 1 ? num_threads() : 1, [&f](int64_t task, int32_t) { f(task); });
}

}  // namespace devmat::cpu
