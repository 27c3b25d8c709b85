#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstdlib>
#include <cstring>

#include "backend/cpu/thread_pool.hpp"
#include "core/error.hpp"
#include "os/affinity.hpp"

namespace devmat::cpu {
namespace {

// 0 is "not set" and "not known yet".
constinit std::atomic<int32_t> chosen_count{0};
constinit std::atomic<int32_t> default_count{0};

int32_t find_default_count() {
  const char* text = std::getenv("DEVMAT_NUM_THREADS");
  int32_t count = 0;
  if (text != nullptr && *text != '\0') {
    const char* end = text + std::strlen(text);
    const auto [rest, error] = std::from_chars(text, end, count);
    if (error != std::errc() || rest != end || count < 0 || count > kMaxThreads) {
      fail(Status::kInvalidArgument,
           "DEVMAT_NUM_THREADS is {}; set it to a count from 1 to {}, or to 0 for the default", quote(text),
           kMaxThreads);
    }
  }
  return count > 0 ? count : std::min(os::usable_processors(), kMaxThreads);
}

void forget_default_count() noexcept { default_count.store(0, std::memory_order_relaxed); }

// A forked worker process often narrows its affinity before it starts work.
[[gnu::constructor]] void install_fork_handler() noexcept { pthread_atfork(nullptr, nullptr, forget_default_count); }

}  // namespace

int32_t num_threads() {
  int32_t count = chosen_count.load(std::memory_order_relaxed);
  if (count == 0) count = default_count.load(std::memory_order_relaxed);
  if (count == 0) {
    count = find_default_count();
    default_count.store(count, std::memory_order_relaxed);
  }
  return count;
}

void set_num_threads(int32_t count) {
  if (count < 0 || count > kMaxThreads) {
    fail(Status::kInvalidArgument, "cannot use {} threads; give 1 to {}, or 0 for the default", count, kMaxThreads);
  }
  if (count == 0) forget_default_count();
  chosen_count.store(count, std::memory_order_relaxed);
}

}  // namespace devmat::cpu
