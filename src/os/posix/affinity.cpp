#include "os/affinity.hpp"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "os/posix/openmp.hpp"
#include "os/posix/system_file.hpp"

namespace devmat::os {
namespace {

#ifdef __linux__
// One cpu_set_t is too small for the largest machines.
struct Affinity {
  cpu_set_t sets[8] = {};
  bool known;

  explicit Affinity(pid_t thread) noexcept : known(sched_getaffinity(thread, sizeof(sets), sets) == 0) {}

  int32_t count() const noexcept { return CPU_COUNT_S(sizeof(sets), sets); }
  bool is(const Place& place) const {
    return std::ssize(place) == count() &&
           std::ranges::all_of(place, [&](int processor) { return CPU_ISSET_S(processor, sizeof(sets), sets); });
  }
  void add(const Place& place) noexcept {
    for (const int processor : place) CPU_SET_S(processor, sizeof(sets), sets);
  }
};

// Linux has only threads' affinities, and the main thread's stands for the process's. But OpenMP may have bound that
// thread to its first place, and then its places together are what the process was given.
Affinity process_affinity() noexcept {
  const Affinity main_thread(getpid());
  const Affinity caller(0);
  Affinity all = main_thread;
  try {
    const auto runtimes = openmp_places();
    if (!runtimes.empty() && caller.known) sched_setaffinity(0, sizeof(caller.sets), caller.sets);
    for (const std::vector<Place>& places : runtimes) {
      if (places.empty() || !main_thread.is(places[0])) continue;
      for (const Place& place : places) all.add(place);
    }
  } catch (const std::exception&) {  // out of memory: the main thread's will do
  }
  return all;
}
#endif

int32_t allowed_processors() {
#ifdef __linux__
  const Affinity affinity = process_affinity();
  if (affinity.known) return affinity.count();
#endif
  return static_cast<int32_t>(sysconf(_SC_NPROCESSORS_ONLN));
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find(separator, start), text.size());
    parts.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

bool names_cpu(std::string_view controllers) {
  const auto names = split(controllers, ',');
  return std::find(names.begin(), names.end(), "cpu") != names.end();
}

// The lesser of two limits, where 0 is no limit.
int32_t tighter(int32_t a, int32_t b) { return a == 0 || b == 0 ? a + b : std::min(a, b); }

// Both versions give a quota and a period; "max" and -1 mean no quota.
int32_t quota_of_group(const std::string& folder, bool version2) {
  const std::string text =
      version2 ? read_system_file(folder + "/cpu.max")
               : read_system_file(folder + "/cpu.cfs_quota_us") + " " + read_system_file(folder + "/cpu.cfs_period_us");
  char* rest = nullptr;
  const int64_t quota = std::strtoll(text.c_str(), &rest, 10);
  const int64_t period = std::strtoll(rest, nullptr, 10);
  if (quota <= 0 || period <= 0) return 0;
  return static_cast<int32_t>(std::min<int64_t>((quota - 1) / period + 1, INT32_MAX));
}

// The process's group, from lines of the form "id:controllers:path".
std::string_view own_group(std::string_view memberships, bool version2) {
  for (const std::string_view line : split(memberships, '\n')) {
    const auto fields = split(line, ':');
    if (fields.size() >= 3 && (version2 ? fields[1].empty() : names_cpu(fields[1]))) {
      return line.substr(fields[0].size() + fields[1].size() + 2);
    }
  }
  return {};
}

}  // namespace

int32_t processor_quota(const std::string& root) {
  const std::string memberships = read_system_file(root + "/proc/self/cgroup");
  const std::string mounts = read_system_file(root + "/proc/self/mountinfo");
  int32_t quota = 0;
  for (const std::string_view line : split(mounts, '\n')) {
    // "id parent device top mount-point options ... - type source controllers"
    const auto fields = split(line, ' ');
    if (fields.size() < 10) continue;
    const std::string_view type = fields[fields.size() - 3];
    const bool version2 = type == "cgroup2";
    if (!version2 && !(type == "cgroup" && names_cpu(fields.back()))) continue;

    // A container mounts only its own part of the tree, which starts at `top`.
    const std::string_view top = fields[3] == "/" ? "" : fields[3];
    std::string_view group = own_group(memberships, version2);
    group = group.starts_with(top) ? group.substr(top.size()) : "";
    while (true) {
      quota = tighter(quota, quota_of_group(root + std::string(fields[4]).append(group), version2));
      const size_t slash = group.rfind('/');
      if (slash == std::string_view::npos) break;
      group = group.substr(0, slash);
    }
  }
  return quota;
}

int32_t usable_processors() { return tighter(std::max(allowed_processors(), 1), processor_quota()); }

#ifdef __linux__
int32_t current_processor() noexcept { return sched_getcpu(); }

void leave_processor() noexcept {
  const Affinity before(0);
  const int32_t here = current_processor();
  if (!before.known || here < 0 || before.count() < 2) return;
  Affinity others = before;
  CPU_CLR_S(here, sizeof(others.sets), others.sets);
  if (sched_setaffinity(0, sizeof(others.sets), others.sets) == 0)
    sched_setaffinity(0, sizeof(before.sets), before.sets);
}
#else
int32_t current_processor() noexcept { return -1; }
void leave_processor() noexcept {}
#endif

bool start_background_thread(void* (*run)(void*), void* argument) noexcept {
  // A thread inherits its creator's signal mask. Faults stay unblocked, so that crash handlers still see them.
  sigset_t blocked;
  sigset_t before;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&blocked, fault);
  pthread_sigmask(SIG_SETMASK, &blocked, &before);
  pthread_t thread;
  const bool started = pthread_create(&thread, nullptr, run, argument) == 0;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (!started) return false;
#ifdef __linux__
  const Affinity affinity = process_affinity();
  if (affinity.known) pthread_setaffinity_np(thread, sizeof(affinity.sets), affinity.sets);
  pthread_setname_np(thread, "devmat");
#endif
  pthread_detach(thread);
  return true;
}

}  // namespace devmat::os
