#include "runtime/parallel.hpp"

#include <algorithm>

#include "backend/cpu/thread_pool.hpp"

namespace devmat::runtime {

void parallel_for(int64_t tasks, int64_t most_threads, const std::function<void(int64_t)>& f) {
  const auto lanes = static_cast<int32_t>(std::min<int64_t>(cpu::num_threads(), most_threads));
  cpu::parallel_for(tasks, lanes, [&](int64_t task, int32_t) { f(task); });
}

}  // namespace devmat::runtime
