#include "report.hpp"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>

namespace devmat::blas {

bool reporting = false;

namespace {

struct Entry {
  char type;
  const char* name;
  CallShape shape;
  bool on_gpu;
  int64_t calls;
  double seconds;
};

// A fixed hash table, since a factorisation calls with a new shape each time. What finds no place counts as "others".
constexpr size_t kEntries = 4096;
constexpr size_t kProbes = 16;
constexpr size_t kListed = 20;

std::mutex mutex;
Entry entries[kEntries];
Entry total;
pid_t launched = 0;  // the process that reports even if it made no call

void print_report() {
  const std::lock_guard lock(mutex);
  if (total.calls == 0 && getpid() != launched) return;
  std::fprintf(stderr, "devmat blas: %s (process %d) made %" PRId64 " calls, which took %.6f s\n",
               program_invocation_short_name, getpid(), total.calls, total.seconds);
  if (total.calls == 0) return;
  std::fprintf(stderr, "%-20s %-26s %-6s %10s %12s\n", "Routine", "Shape", "Device", "Calls", "Seconds");
  const auto print = [](const char* routine, const char* shape, const char* device, const Entry& entry) {
    std::fprintf(stderr, "%-20s %-26s %-6s %10" PRId64 " %12.6f\n", routine, shape, device, entry.calls, entry.seconds);
  };
  std::partial_sort(entries, entries + kListed, entries + kEntries, [](const Entry& x, const Entry& y) {
    return std::pair(x.seconds, x.calls) > std::pair(y.seconds, y.calls);
  });
  Entry others = total;
  for (const Entry* entry = entries; entry < entries + kListed && entry->calls > 0; ++entry) {
    char routine[32];
    char shape[96];
    const auto [m, n, k, batch] = entry->shape;
    std::snprintf(routine, sizeof(routine), "%c%s", entry->type, entry->name);
    const int start = batch > 1 ? std::snprintf(shape, sizeof(shape), "%" PRId64 " of ", batch) : 0;
    std::snprintf(shape + start, sizeof(shape) - start, "%" PRId64 "x%" PRId64 "x%" PRId64, m, n, k);
    print(routine, shape, entry->on_gpu ? "gpu" : "cpu", *entry);
    others.calls -= entry->calls;
    others.seconds -= entry->seconds;
  }
  if (others.calls > 0) print("others", "", "", others);
}

[[gnu::constructor]] void start_report() {
  const char* const setting = std::getenv("DEVMAT_BLAS_REPORT");
  if (setting == nullptr || *setting == '\0' || std::strcmp(setting, "0") == 0) return;
  reporting = true;
  launched = static_cast<pid_t>(std::strtol(setting, nullptr, 10));
  // A forked child reports its own calls.
  pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); },
                 [] {
                   if (total.calls > 0) std::fill_n(entries, kEntries, total = {});
                   mutex.unlock();
                 });
}

[[gnu::destructor]] void end_report() {
  if (reporting) print_report();
}

}  // namespace

void record(Routine routine, const CallShape& shape, bool on_gpu, std::chrono::steady_clock::time_point start) {
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  uint64_t hash = 0;
  for (const int64_t part : {shape.m, shape.n, shape.k, shape.batch}) hash = (hash + part) * 0x9E3779B97F4A7C15U;
  const std::lock_guard lock(mutex);
  ++total.calls;
  total.seconds += seconds;
  for (size_t probe = 0; probe < kProbes; ++probe) {
    Entry& entry = entries[((hash >> 32) + probe) % kEntries];
    if (entry.calls == 0) entry = {routine.type, routine.name, shape, on_gpu, 0, 0};
    if (entry.shape == shape && entry.type == routine.type && entry.on_gpu == on_gpu &&
        std::strcmp(entry.name, routine.name) == 0) {
      ++entry.calls;
      entry.seconds += seconds;
      return;
    }
  }
}

}  // namespace devmat::blas
