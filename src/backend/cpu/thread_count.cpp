#include <algorithm>
#include <atomic>
#include <charconv>

#include "backend/cpu/thread_pool.hpp"
#include "core/error.hpp"
#include "os/affinity.hpp"
#include "os/environment.hpp"
#include "os/thread.hpp"

namespace devmat::cpu {
namespace {

// 0 is "not set" and "not known yet".
constinit std::atomic<int32_t> chosen_count{0};
constinit std::atomic<int32_t> default_count{0};

// Negative if the text is no count.
int32_t parse_count(std::string_view text) {
  int32_t count = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  return error == std::errc() && rest == text.data() + text.size() ? count : -1;
}

int32_t find_default_count() {
  const std::string own = os::setting("DEVMAT_NUM_THREADS");
  int32_t count = own.empty() ? 0 : parse_count(own);
  if (count < 0 || count > kMaxThreads) {
    fail(Status::kInvalidArgument, "DEVMAT_NUM_THREADS is {}; set it to a count from 1 to {}, or to 0 for the default",
         quote(own), kMaxThreads);
  }
  if (count > 0) return count;
  // OpenMP's has a count for each level of nesting. It was not meant for devmat alone, so a bad one is no error.
  const std::string levels = os::setting("OMP_NUM_THREADS");
  count = parse_count(os::trimmed(std::string_view(levels).substr(0, levels.find(','))));
  return std::min(count > 0 ? count : os::usable_processors(), kMaxThreads);
}

void forget_default_count() noexcept { default_count.store(0, std::memory_order_relaxed); }

// A forked worker process often narrows its affinity before it starts work.
[[gnu::constructor]] void install_fork_handler() noexcept { os::on_fork_in_child(forget_default_count); }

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
