#include "backend/cpu/caches.hpp"

#include <algorithm>

#include "os/processor.hpp"

namespace devmat::cpu {

Caches find_caches(const std::string& root) {
  Caches caches;
  int32_t level2_threads = 1;
  for (const os::DataCache& cache : os::data_caches(root)) {
    if (cache.level == 1) {
      caches.level1 = cache.bytes;
      caches.threads_per_core = cache.threads;
    } else if (cache.level == 2) {
      caches.level2 = cache.bytes;
      level2_threads = cache.threads;
    }
  }
  caches.level2 /= std::max(level2_threads / caches.threads_per_core, 1);
  // Virtual machines report all sorts of things, and the bound on scratch memory rests on these.
  caches.level1 = std::clamp<int64_t>(caches.level1, 16 << 10, 128 << 10);
  caches.level2 = std::clamp<int64_t>(caches.level2, 128 << 10, 2 << 20);
  return caches;
}

}  // namespace devmat::cpu
