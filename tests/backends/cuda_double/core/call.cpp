#include "core/call.hpp"

#include <unistd.h>

#include <array>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <map>
#include <mutex>

#include "control.hpp"
#include "core/context.hpp"
#include "core/system.hpp"

namespace cuda_double {
namespace {

template <class T>
using Named = std::map<std::string, T, std::less<>>;

struct Ledger {
  Named<std::array<int64_t, kMaxGpus + 1>> counters;  // by device; the first slot is for no device
  Named<int64_t> live;
  Named<std::optional<std::string>> settings;
  std::deque<std::string> violations;
  std::string failing_calls;
  int64_t calls_until_failure = 0;
  int failure_code = 0;
};

constinit std::mutex* mutex = nullptr;
thread_local const char* current_call = nullptr;

template <class T>
T& entry(Named<T>& map, std::string_view name) {
  const auto found = map.find(name);
  return found != map.end() ? found->second : map[std::string(name)];
}

// Never destroyed: programs call CUDA from static destructors.
Ledger* ledger = nullptr;

// Taking the lock before a fork could deadlock with the program's own fork handlers, so the child frees it instead,
// and drops what another thread may have been changing.
void after_fork_in_child() {
  if (mutex->try_lock()) return mutex->unlock();
  ledger = new Ledger();
  new (mutex) std::mutex();
}

[[gnu::constructor]] void start() {
  mutex = new std::mutex();
  ledger = new Ledger();
  on_fork_in_child(after_fork_in_child);
  ledger->failing_calls = setting("FAIL_CALLS", "*");
  ledger->calls_until_failure = number_setting("FAIL_AT", 0);
  ledger->failure_code = static_cast<int>(number_setting("FAIL_CODE", 0));
}

}  // namespace

std::string text(const char* format, ...) {
  char buffer[512];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(buffer, sizeof(buffer), format, arguments);
  va_end(arguments);
  return buffer;
}

void report_violation(const std::string& message) {
  count("violations", kNoDevice);
  ledger->violations.push_back(current_call + (": " + message));
  if (setting("VIOLATIONS", "abort") == "record") return;
  fprintf(stderr, "CUDA test double: violation in %s\n", ledger->violations.back().c_str());
  abort();
}

void pause_unlocked() {
  mutex->unlock();
  usleep(200);
  mutex->lock();
}

Lock::Lock(const char* caller) {
  mutex->lock();
  current_call = caller;
}

Lock::~Lock() {
  current_call = nullptr;
  mutex->unlock();
}

std::optional<int> injected_failure(const char* name) {
  if (ledger->calls_until_failure <= 0 || !matches(ledger->failing_calls.c_str(), name)) return std::nullopt;
  if (--ledger->calls_until_failure > 0) return std::nullopt;
  count("injected_failures", kNoDevice);
  const int64_t device = number_setting("FAIL_DEVICE", kNoDevice);
  if (device == kNoDevice) return ledger->failure_code;
  set_fault(static_cast<int>(device), static_cast<CUresult>(ledger->failure_code));
  return std::nullopt;
}

void count(std::string_view counter, int device, int64_t amount) {
  entry(ledger->counters, counter)[device + 1] += amount;
}

int64_t& live(std::string_view kind) { return entry(ledger->live, kind); }

const std::string& setting(std::string_view name, const char* fallback) {
  std::optional<std::string>& value = entry(ledger->settings, name);
  if (!value) {
    const char* variable = getenv(("DEVMAT_DOUBLE_" + std::string(name)).c_str());
    value = variable != nullptr ? variable : fallback;
  }
  return *value;
}

int64_t number_setting(std::string_view name, int64_t fallback, int index) {
  const char* rest = setting(name, "").c_str();
  int64_t value = fallback;
  for (int i = 0; i <= index && *rest != '\0'; ++i) {
    char* end = nullptr;
    value = strtoll(rest, &end, 10);
    rest = *end == ',' ? end + 1 : "";
  }
  return value;
}

extern "C" {

int64_t cuda_double_count(const char* pattern, int device) {
  const Lock lock(__func__);
  int64_t total = 0;
  for (const auto& [name, slots] : ledger->counters) {
    if (!matches(pattern, name.c_str())) continue;
    for (int d = kNoDevice; d < kMaxGpus; ++d) total += device < 0 || device == d ? slots[d + 1] : 0;
  }
  return total;
}

void cuda_double_reset_counts() {
  const Lock lock(__func__);
  ledger->counters.clear();
}

int64_t cuda_double_live(const char* pattern) {
  const Lock lock(__func__);
  int64_t total = 0;
  for (const auto& [kind, number] : ledger->live) total += matches(pattern, kind.c_str()) ? number : 0;
  return total;
}

void cuda_double_set(const char* name, const char* value) {
  const Lock lock(__func__);
  entry(ledger->settings, name) = value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

void cuda_double_fail(const char* pattern, int64_t nth, int code) {
  const Lock lock(__func__);
  ledger->failing_calls = pattern;
  ledger->calls_until_failure = nth;
  ledger->failure_code = code;
}

bool cuda_double_take_violation(char* message, size_t capacity) {
  const Lock lock(__func__);
  if (ledger->violations.empty()) return false;
  snprintf(message, capacity, "%s", ledger->violations.front().c_str());
  ledger->violations.pop_front();
  return true;
}

bool cuda_double_is_calling() { return current_call != nullptr; }

}  // extern "C"
}  // namespace cuda_double
