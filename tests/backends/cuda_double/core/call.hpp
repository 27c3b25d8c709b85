#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// What every stand-in library does around a call: one lock, counters, injected failures and violations.
namespace cuda_double {

inline constexpr int kMaxGpus = 16;
inline constexpr int kNoDevice = -1;

// Ends a call with one of its library's error codes.
template <class Code>
struct Refusal {
  Code code;
};

// An error that a correct program can meet.
template <class Code>
[[noreturn]] void refuse(Code code) {
  throw Refusal<Code>{code};
}

#ifndef _WIN32  // there the check would be against msvcrt's printf, not the one that MinGW links
[[gnu::format(printf, 1, 2)]]
#endif
std::string
text(const char* format, ...);

// Aborts with the message, or records it if the test asked for that.
void report_violation(const std::string& message);

// An error that only a wrong program can meet, or behaviour that NVIDIA leaves undefined.
template <class Code>
[[noreturn]] void violation(Code code, const std::string& message) {
  report_violation(message);
  refuse(code);
}

template <class Code>
void require(bool condition, Code code, const char* message) {
  if (!condition) violation(code, message);
}

// Lets other threads into the double for a moment.
void pause_unlocked();

// Holds the double's one lock. All other functions of the double expect it held.
class Lock {
 public:
  explicit Lock(const char* caller);
  ~Lock();
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
};

// If this call is the one to fail, the code to fail with, where 0 leaves the choice to the library.
std::optional<int> injected_failure(const char* name);

void count(std::string_view counter, int device, int64_t amount = 1);

// The number of objects of a kind ("stream", "event", ...) that exist.
int64_t& live(std::string_view kind);

// The value of DEVMAT_DOUBLE_<name>, unless a test has set another.
const std::string& setting(std::string_view name, const char* fallback);

// Entry `index` of a setting that lists numbers, one for each card. The last entry stands for the rest.
int64_t number_setting(std::string_view name, int64_t fallback, int index = 0);

}  // namespace cuda_double
