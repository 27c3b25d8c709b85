#pragma once

#include <atomic>
#include <map>
#include <string>

#include "backend/cuda/driver/capture_gate.hpp"
#include "backend/cuda/driver/driver.hpp"
#include "core/device.hpp"
#include "os/mutex.hpp"

// A checked driver call: DEVMAT_CU(context, cuStreamCreate, &stream, flags).
#define DEVMAT_CU(context, function, ...) (context).check(::devmat::cuda::driver().function(__VA_ARGS__), #function)

namespace devmat::cuda {

struct DeviceInfo {
  CUdevice handle = 0;
  int architecture = 0;  // 10 × major + minor
  int multiprocessors = 0;
};

// The time after a push of our context. It ends with the pop. Meanwhile, the caller's captures, on this thread or
// another, neither forbid our allocations and waits nor are spoiled by them.
class PushedContext {
 public:
  // NOLINTNEXTLINE(bugprone-exception-escape): the driver is loaded by now
  PushedContext() noexcept { driver().cuThreadExchangeStreamCaptureMode(&mode_); }
  ~PushedContext();
  PushedContext(const PushedContext&) = delete;
  PushedContext& operator=(const PushedContext&) = delete;

 private:
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

// A card's primary context, which other CUDA code in the process shares, with our kernels loaded in it.
class Context {
 public:
  explicit Context(Device device) noexcept : device_(device) {}

  Device device() const noexcept { return device_; }
  // The card's fixed facts. They need no context.
  const DeviceInfo& info();
  // Retains the context and loads the kernels, or throws the reason why the card cannot be used. Call it until it
  // succeeds, and from one thread at a time.
  void start();
  CUcontext handle() const noexcept { return handle_; }

  // False in a forked child, and after a fault that CUDA makes permanent.
  bool alive() const noexcept { return generation_ == os::fork_generation() && permanent_.load() == CUDA_SUCCESS; }
  void require_alive() const;
  void check(CUresult result, const char* call) {
    if (result != CUDA_SUCCESS) report(result, call);
  }

  // Throws it, if there is one: NVIDIA's other libraries hide it behind codes of their own. Needs the context to be
  // current.
  void look_for_permanent_fault();

  // Needs the context to be current.
  CUfunction kernel(const char* name);

  // Runs clean-up calls with the context current, or skips them if it is gone. Nothing can be done if they fail.
  template <class Calls>
  void clean_up(Calls&& calls) noexcept {  // NOLINT(bugprone-exception-escape): the driver is loaded by now
    if (!alive()) return;
    for (int tries = 1; driver().cuCtxPushCurrent_v2(handle_) != CUDA_SUCCESS; ++tries) {
      if (tries == 2) return;  // no caller can try again for us
    }
    const PushedContext pushed;
    calls();
  }

  // Hold the result for a wait for the whole context, or for a capture.
  CaptureGate enter_gate(CaptureGate::Side side) noexcept { return {gate_, side}; }

 private:
  [[noreturn]] void report(CUresult result, const char* call);

  const Device device_;
  const uint32_t generation_ = os::fork_generation();
  std::atomic<CUresult> permanent_{CUDA_SUCCESS};
  os::Lazy<DeviceInfo> info_;
  CUcontext handle_ = nullptr;
  CUmodule module_ = nullptr;
  std::atomic<int32_t> gate_{0};
  os::Mutex mutex_;
  std::map<std::string, CUfunction, std::less<>> kernels_;
};

// Makes a started context current, then puts back the thread's own.
class ContextScope {
 public:
  explicit ContextScope(Context& context);

 private:
  PushedContext pushed_;
};

inline CUdeviceptr device_pointer(const void* data) noexcept { return reinterpret_cast<CUdeviceptr>(data); }

}  // namespace devmat::cuda
