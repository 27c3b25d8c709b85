#pragma once

#include <cstdint>
#include <functional>

namespace devmat::runtime {

// Calls f(task) once for each task in [0, tasks), on at most `most_threads` of the CPU's threads. A task must not wait
// for another. If tasks throw, one of the exceptions reaches the caller, after every running task has ended.
void parallel_for(int64_t tasks, int64_t most_threads, const std::function<void(int64_t)>& f);

}  // namespace devmat::runtime
