#pragma once

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

#include <cstddef>
#include <cstdint>
#include <string>

// How a test questions and steers the CUDA test double. Nothing is linked, so the same program runs without it:
//
//   if (!cuda_double::present()) GTEST_SKIP() << "needs the CUDA test double";
//
// README.md lists the counters, kinds and settings. A pattern is a shell pattern; a device is CUDA's ordinal.
namespace cuda_double {

// What libcuda_double.so exports; other languages can call these too.
extern "C" {
int64_t cuda_double_count(const char* pattern, int device);
void cuda_double_reset_counts();
int64_t cuda_double_pending(int device);
int64_t cuda_double_live(const char* pattern);
void cuda_double_set(const char* name, const char* value);
void cuda_double_fail(const char* pattern, int64_t nth, int code);
void cuda_double_fault(int device, int code);
bool cuda_double_take_violation(char* message, size_t capacity);
bool cuda_double_is_calling();
}

inline constexpr int kAllDevices = -1;

#ifdef _WIN32
inline HMODULE library() {
  static const HMODULE handle = LoadLibraryW(L"cuda_double.dll");
  return handle;
}

inline void* symbol(const char* name) { return reinterpret_cast<void*>(GetProcAddress(library(), name)); }
#else
inline void* library() {
  static void* const handle = dlopen("libcuda_double.so", RTLD_NOW);
  return handle;
}

inline void* symbol(const char* name) { return dlsym(library(), name); }
#endif

// Whether the double is on the loader's path. Everything below needs that.
inline bool present() { return library() != nullptr; }

#define CUDA_DOUBLE_FUNCTION(name) reinterpret_cast<decltype(&name)>(symbol(#name))

// The sum of the matching counters: counted("cuMemAlloc_v2"), counted("waits", 1), counted("kernel:copy_*").
inline int64_t counted(const char* pattern, int device = kAllDevices) {
  return CUDA_DOUBLE_FUNCTION(cuda_double_count)(pattern, device);
}

inline void reset_counts() { CUDA_DOUBLE_FUNCTION(cuda_double_reset_counts)(); }

// The copies, kernels and products that are queued and have not run.
inline int64_t pending(int device = kAllDevices) { return CUDA_DOUBLE_FUNCTION(cuda_double_pending)(device); }

// How many objects of the matching kinds exist: alive("event"), alive("device_bytes").
inline int64_t alive(const char* pattern) { return CUDA_DOUBLE_FUNCTION(cuda_double_live)(pattern); }

// Fails the nth matching call from now, once; 0 cancels. Code 0 is the library's "out of memory". A call that releases
// or waits does its job before it reports the failure, and version queries are passed over.
inline void fail_call(const char* pattern, int64_t nth, int code = 0) {
  CUDA_DOUBLE_FUNCTION(cuda_double_fail)(pattern, nth, code);
}

// The device's next piece of work, or the next wait for it, ends in this error, which then stays.
inline void fault(int device, int code) { CUDA_DOUBLE_FUNCTION(cuda_double_fault)(device, code); }

// The oldest violation recorded under VIOLATIONS=record, or "".
inline std::string take_violation() {
  char message[1024] = "";
  CUDA_DOUBLE_FUNCTION(cuda_double_take_violation)(message, sizeof(message));
  return message;
}

// Whether this thread is inside the double. A test that fails host allocations must spare the double's own.
inline bool is_calling() {
  static const auto function = CUDA_DOUBLE_FUNCTION(cuda_double_is_calling);
  return function();
}

// Overrides DEVMAT_DOUBLE_<name> while it lives.
class Setting {
 public:
  Setting(const char* name, const char* value) : name_(name) { CUDA_DOUBLE_FUNCTION(cuda_double_set)(name, value); }
  ~Setting() { CUDA_DOUBLE_FUNCTION(cuda_double_set)(name_, nullptr); }
  Setting(const Setting&) = delete;
  Setting& operator=(const Setting&) = delete;

 private:
  const char* name_;
};

#undef CUDA_DOUBLE_FUNCTION

}  // namespace cuda_double
